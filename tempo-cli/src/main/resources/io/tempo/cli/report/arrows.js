// Draws an arrow from each send to its receive, and finds the arrow under the pointer.

const MOST_ARROWS = 500;
const ARROW_REACH_PIXELS = 5;
const MOST_ARROWS_TOLD = 5;

/** The arrows on the canvas, each with its `row` in the table, and its `tail` and `head` in pixels. */
let drawnArrows = [];

/** Returns the number of arrows in view, and the rows of the first of them. */
function arrowsInView() {
  const [firstLane, endLane] = lanesInView();
  const { from, to, start, duration } = arrows;
  const [fromNanos, toNanos] = [time.start, time.end];
  const found = [];
  let count = 0;
  for (let row = 0; row < arrows.size; row++) {
    const inTime =
      start[row] + Math.min(0, duration[row]) <= toNanos && start[row] + Math.max(0, duration[row]) >= fromNanos;
    const inRows = (from[row] >= firstLane && from[row] < endLane) || (to[row] >= firstLane && to[row] < endLane);
    if (inTime && inRows && ++count <= MOST_ARROWS) found.push(row);
  }
  return [count, found];
}

/** If there are so many arrows that they would hide the slices, it draws none. */
function drawArrows(pen) {
  drawnArrows = [];
  if (!byId("arrows").checked) return "";
  const [count, found] = arrowsInView();
  // A message may lack an arrow, as after the loss of a node.
  if (count === 0) return "no arrows";
  if (count > MOST_ARROWS) return `${counted(count, "message")}: zoom in to see their arrows`;
  drawnArrows = found.map((row) => {
    const [fromY, toY] = [middleOf(arrows.from[row]), middleOf(arrows.to[row])];
    const [tail, head] = lineBetween(arrows.start[row], fromY, endOf(arrows, row), toY);
    return { row, tail, head };
  });
  clipToPlot(pen);
  pen.globalAlpha = 0.8 - (0.55 * count) / MOST_ARROWS;
  drawnArrows.forEach((arrow) => drawArrow(pen, arrow, COLOURS.ink, 1));
  return counted(count, "message");
}

function drawArrow(pen, { tail, head }, colour, width) {
  const angle = Math.atan2(head.y - tail.y, head.x - tail.x);
  const behindHead = (pixels, turn) => [
    head.x - pixels * Math.cos(angle + turn),
    head.y - pixels * Math.sin(angle + turn),
  ];
  pen.strokeStyle = pen.fillStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(tail.x, tail.y);
  pen.lineTo(...behindHead(width, 0));
  pen.stroke();
  pen.beginPath();
  pen.moveTo(head.x, head.y);
  for (const turn of [-0.4, 0.4]) pen.lineTo(...behindHead(5 + 2 * width, turn));
  pen.fill();
}

function distanceToArrow({ x, y }, { tail, head }) {
  const [dx, dy] = [head.x - tail.x, head.y - tail.y];
  const along = clamp(((x - tail.x) * dx + (y - tail.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(tail.x + along * dx - x, tail.y + along * dy - y);
}

/** Of arrows that lie on one line, the one whose head is nearest wins. So each can be reached near its own head. */
function arrowScore(point, arrow) {
  return distanceToArrow(point, arrow) + Math.hypot(arrow.head.x - point.x, arrow.head.y - point.y) / 1000;
}

function describeMessage(row) {
  const [slices, slice] = arrows.send[row] === NOBODY ? [waits, arrows.wait[row]] : [sends, arrows.send[row]];
  if (slice === NOBODY) return "Its tag and size are not in the trace";
  const { operation, tag } = labelOf(slices, slice);
  // Only the receiver's slice may know the size, as with a reply.
  const bytes = slices.bytes[slice] || (waits.bytes[arrows.wait[row]] ?? 0);
  return `${tag === null ? operation : `Tag ${tag}`}, ${exactBytes(bytes)}`;
}

/** Messages between the same two chares can be too close to tell apart, so all such arrows are listed. */
function describeArrow(arrow) {
  const { row } = arrow;
  const isClose = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < 1;
  const twins = drawnArrows.filter(
    (other) =>
      other !== arrow &&
      arrows.from[other.row] === arrows.from[row] &&
      arrows.to[other.row] === arrows.to[row] &&
      isClose(other.tail, arrow.tail) &&
      isClose(other.head, arrow.head),
  );
  const sent = formatNanos(arrows.start[row], 1 / time.scale);
  const received = arrows.duration[row] === 0 ? "at once" : `${formatNanos(arrows.duration[row])} later`;
  return [
    `${laneAndNode(arrows.from[row])} → ${laneAndNode(arrows.to[row])}`,
    describeMessage(row),
    `Sent at ${sent}, received ${received}`,
    twins.length > 0 && `${counted(twins.length, "more message")} on the same line:`,
    ...twins.slice(0, MOST_ARROWS_TOLD).map((twin) => describeMessage(twin.row)),
    twins.length > MOST_ARROWS_TOLD && "…",
  ].filter(Boolean);
}

function hitArrow(point) {
  const near = drawnArrows.filter((arrow) => distanceToArrow(point, arrow) <= ARROW_REACH_PIXELS);
  if (near.length === 0 || !inPlot(point)) return undefined;
  const arrow = near.reduce((best, other) => (arrowScore(point, other) < arrowScore(point, best) ? other : best));
  return {
    lines: describeArrow(arrow),
    distance: distanceToArrow(point, arrow),
    highlight(pen) {
      clipToPlot(pen);
      drawArrow(pen, arrow, COLOURS.paper, 6);
      drawArrow(pen, arrow, COLOURS.ink, 3);
    },
  };
}

timelineLayers.push({ draw: drawArrows, hit: hitArrow });
byId("arrows").onchange = drawTimeline;
