// Draws the timeline's ruler and its layers, and finds what lies under the pointer.

/**
 * The layers, from the bottom up. Each script adds its own, with any of these functions:
 *
 * - `layOut(width)` runs before anything is drawn, and may change the axes.
 * - `draw(pen)` draws on the whole canvas. It may return a short note for the line below the timeline.
 * - `hit({x, y})` returns nothing, or `{lines, distance}`. Of all hits, the one with the least distance in pixels shows
 *   its lines in the tooltip. It may also have `highlight(pen)`, which draws over the timeline, and `click()`.
 */
const timelineLayers = [];

let redrawPending = false;

function redrawSoon() {
  if (redrawPending) return;
  redrawPending = true;
  requestAnimationFrame(() => {
    redrawPending = false;
    drawTimeline();
  });
}

function drawTimeline() {
  const canvas = byId("timeline");
  const pen = freshPen(canvas, PLOT_BOTTOM);
  timelineLayers.forEach((layer) => layer.layOut?.(canvas.clientWidth));
  time.pixels = Math.max(1, canvas.clientWidth - time.offset);
  drawRuler(pen);
  const [firstLane, endLane] = lanesInView();
  const notes = [
    [time.start, time.end].map((nanos) => formatNanos(nanos, time.span / 100)).join(" to "),
    `${formatNumber(endLane - firstLane)} of ${counted(lanes.size, "row")}`,
  ];
  for (const layer of timelineLayers) isolated(pen, () => notes.push(layer.draw?.(pen)));
  byId("in-view").textContent = notes.filter(Boolean).join(" · ");
  endHover();
}

/** Draws the timeline, scrolls to it, and gives it the keys unless the reader is typing. */
function revealTimeline() {
  drawTimeline();
  byId("timeline").scrollIntoView({ block: "nearest" });
  if (document.activeElement !== byId("find")) byId("timeline").focus({ preventScroll: true });
}

function drawRuler(pen) {
  const spacing = Math.max(70, pen.measureText(formatNanos(time.end, time.span / 20)).width + 24);
  const roughStep = Math.max(1, spacing / time.scale);
  const decade = 10 ** Math.floor(Math.log10(roughStep));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= roughStep);
  const first = Math.ceil(time.start / step);
  for (let tick = 0; tick <= time.pixels / spacing; tick++) {
    const nanos = (first + tick) * step;
    const x = Math.round(time.toPixel(nanos));
    const label = formatNanos(nanos, step);
    fill(pen, COLOURS.line, x, 4, 1, PLOT_BOTTOM);
    if (x + 5 + pen.measureText(label).width <= time.offset + time.pixels) write(pen, label, x + 5, RULER / 2);
  }
}

/** Highlights have a canvas of their own, since redrawing a large timeline would make the pointer lag. */
function highlight(draw) {
  const canvas = byId("highlight");
  canvas.hidden = !draw;
  draw?.(freshPen(canvas, PLOT_BOTTOM));
}

function hitAt(event) {
  const point = pointerIn(byId("timeline"), event);
  const hits = timelineLayers.map((layer) => layer.hit?.(point)).filter(Boolean);
  return hits.reduce((best, hit) => (hit.distance <= best.distance ? hit : best), hits[0]);
}

function hover(event) {
  const hit = hitAt(event);
  showTooltip(event, hit?.lines ?? []);
  highlight(hit?.highlight);
  byId("timeline").style.cursor = hit?.click ? "pointer" : "";
}

function endHover() {
  hideTooltip();
  highlight(undefined);
}

drawings.push(drawTimeline);
