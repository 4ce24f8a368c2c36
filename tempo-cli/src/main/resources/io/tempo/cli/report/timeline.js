// Draws the timeline: the ruler, the names, and what lies over the slices.

const MOST_ARROWS = 500;
const LOWEST_NAMED_ROW = 12;
const TICK_SPACING = 110;

let markedChare = report.oneStandsOut ? report.stragglers[0].chare : NOBODY;

function drawTimeline() {
  const canvas = byId("timeline");
  const pen = freshPen(canvas, RULER + PLOT_HEIGHT);
  time.pixels = Math.max(1, canvas.clientWidth - GUTTER);
  drawRuler(pen);
  clipTo(pen, 0, canvas.clientWidth);
  drawNodes(pen);
  drawNames(pen);
  clipTo(pen, GUTTER, time.pixels);
  paintSlices(pen);
  drawRowDetails(pen);
  const arrowsNote = byId("arrows").checked ? drawArrows(pen) : "";
  shadeIncompletePart(pen);
  outlineMarkedChare(pen);
  const [firstLane, endLane] = lanesInView();
  const stretch = [time.start, time.end].map((nanos) => formatNanos(nanos, time.span / 100)).join(" to ");
  byId("in-view").textContent = [
    stretch,
    `${formatNumber(endLane - firstLane)} of ${counted(lanes.size, "row")}`,
    arrowsNote,
  ]
    .filter(Boolean)
    .join(" · ");
}

function clipTo(pen, x, width) {
  pen.beginPath();
  pen.rect(x, RULER, width, PLOT_HEIGHT);
  pen.clip();
}

function drawRuler(pen) {
  const roughStep = Math.max(1, TICK_SPACING / time.scale);
  const decade = 10 ** Math.floor(Math.log10(roughStep));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= roughStep);
  const first = Math.ceil(time.start / step);
  for (let tick = 0; tick <= time.pixels / TICK_SPACING; tick++) {
    const nanos = (first + tick) * step;
    const x = Math.round(time.toPixel(nanos));
    const label = formatNanos(nanos, step);
    fill(pen, COLOURS.line, x, 4, 1, RULER + PLOT_HEIGHT);
    if (x + 5 + pen.measureText(label).width <= GUTTER + time.pixels) write(pen, label, x + 5, RULER / 2);
  }
}

function drawNodes(pen) {
  const [firstLane, endLane] = lanesInView();
  for (let lane = firstLane, end = lane, labelled = -Infinity; lane < endLane; lane = end) {
    const node = lanes.node[lane];
    while (end < endLane && lanes.node[end] === node) end++;
    const top = Math.max(RULER, rows.toPixel(lane));
    const height = rows.toPixel(end) - top;
    fill(pen, node % 2 ? COLOURS.line : COLOURS.ground, 0, top, NODE_COLUMN, height);
    // In a thin group the label is at the bottom, so that the groups drawn later do not paint over it.
    const y = Math.min(top + TALLEST_ROW / 2, top + height - 7);
    if (y >= Math.max(RULER + 6, labelled + 16)) {
      write(pen, `node ${node}`, 7, y, { colour: COLOURS.ink });
      labelled = y;
    }
  }
}

function drawNames(pen) {
  const [firstLane, endLane] = lanesInView();
  const room = GUTTER - NODE_COLUMN - 14;
  const every = rows.scale >= LOWEST_NAMED_ROW ? 1 : Math.ceil(TALLEST_ROW / rows.scale);
  const marked = markedLanes().map((lane) => rows.toPixel(lane + 0.5));
  for (let lane = Math.ceil(firstLane / every) * every; lane < endLane; lane += every) {
    const y = rows.toPixel(lane + 0.5);
    if (y >= RULER + 5 && marked.every((other) => Math.abs(other - y) >= LOWEST_NAMED_ROW - 0.01)) {
      write(pen, laneName(lane), GUTTER - 8, y, { align: "right", room });
    }
  }
  pen.save();
  pen.font = `bold ${pen.font}`;
  for (const y of marked) {
    const inside = clamp(y, RULER + 6, RULER + PLOT_HEIGHT - 6);
    write(pen, report.chares[markedChare], GUTTER - 8, inside, { align: "right", room, colour: COLOURS.blame });
  }
  pen.restore();
}

function markedLanes() {
  const [firstLane, endLane] = lanesInView();
  const marked = [];
  for (let lane = firstLane; lane < endLane; lane++) if (lanes.chare[lane] === markedChare) marked.push(lane);
  return marked;
}

function outlineMarkedChare(pen) {
  pen.strokeStyle = COLOURS.blame;
  pen.lineWidth = rows.scale < 4 ? 1 : 2;
  const height = Math.max(5, rows.scale - 1);
  for (const lane of markedLanes()) {
    pen.strokeRect(GUTTER + 1, rows.toPixel(lane + 0.5) - height / 2, time.pixels - 2, height);
  }
}

function drawRowDetails(pen) {
  if (rows.scale < 5) return;
  const [firstLane, endLane] = lanesInView();
  const gap = rows.scale < LOWEST_NAMED_ROW ? 1 : 3;
  for (let lane = firstLane; lane < endLane; lane++) {
    if (lane > 0) fill(pen, COLOURS.paper, GUTTER, Math.round(rows.toPixel(lane) - gap / 2), time.pixels, gap);
    if (rows.scale >= LOWEST_NAMED_ROW + gap) labelWaits(pen, lane);
  }
}

function labelWaits(pen, lane) {
  const [first, end] = slicesBetween(waits, lane, time.start, time.end);
  for (let row = first; row < end; row++) {
    const left = time.toPixel(Math.max(time.start, waits.start[row]));
    const room = time.toPixel(Math.min(time.end, waits.start[row] + waits.duration[row])) - left - 10;
    const label = report.labels[waits.label[row]];
    if (room >= 140 || (room >= 20 && room >= pen.measureText(label).width)) {
      write(pen, label, left + 5, rows.toPixel(lane + 0.5), { colour: COLOURS.ink, room });
    }
  }
}

/**
 * Draws the arrows in view, and returns a note about them. If there are so many that they would hide the slices, it
 * draws none.
 */
function drawArrows(pen) {
  const [firstLane, endLane] = lanesInView();
  const { from, to, start, duration } = arrows;
  const [fromNanos, toNanos] = [time.start, time.end];
  const shown = [];
  let count = 0;
  for (let row = 0; row < arrows.size; row++) {
    const inTime =
      start[row] + Math.min(0, duration[row]) <= toNanos && start[row] + Math.max(0, duration[row]) >= fromNanos;
    const inRows = (from[row] >= firstLane && from[row] < endLane) || (to[row] >= firstLane && to[row] < endLane);
    if (inTime && inRows && ++count <= MOST_ARROWS) shown.push(row);
  }
  if (count > MOST_ARROWS) return `${counted(count, "message")}: zoom in to see their arrows`;
  pen.save();
  pen.strokeStyle = pen.fillStyle = COLOURS.ink;
  pen.globalAlpha = count > MOST_ARROWS / 4 ? 0.55 : 0.8;
  shown.forEach((row) => drawArrow(pen, row));
  pen.restore();
  return counted(count, "message");
}

function drawArrow(pen, row) {
  const [x0, x1] = [0, arrows.duration[row]].map((nanos) => time.toPixel(arrows.start[row] + nanos));
  const [y0, y1] = [arrows.from[row], arrows.to[row]].map((lane) => rows.toPixel(lane + 0.5));
  const angle = Math.atan2(y1 - y0, x1 - x0);
  pen.beginPath();
  // When zoomed far in, an end can lie billions of pixels away. A canvas does not draw such a line, so it is clipped.
  for (const [x, y] of [
    [x0, y0],
    [x1, y1],
  ]) {
    const near = clamp(x, 0, 2 * GUTTER + time.pixels);
    pen.lineTo(near, near === x ? y : y0 + ((y1 - y0) * (near - x0)) / (x1 - x0));
  }
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x1, y1);
  for (const side of [-0.4, 0.4]) pen.lineTo(x1 - 7 * Math.cos(angle + side), y1 - 7 * Math.sin(angle + side));
  pen.fill();
}

function shadeIncompletePart(pen) {
  if (report.wholeNanos >= Math.min(report.endNanos, time.end)) return;
  const left = Math.max(GUTTER, time.toPixel(report.wholeNanos));
  const room = GUTTER + time.pixels - left;
  fill(pen, `${COLOURS.line}e0`, left, RULER, room, PLOT_HEIGHT);
  fill(pen, COLOURS.blame, left, RULER, 2, PLOT_HEIGHT);
  write(pen, "Events were dropped from here on", left + 8, RULER + 13, { colour: COLOURS.blame, room: room - 10 });
}
