// Draws the nodes and the chares' names beside the timeline, and marks the rows that the reader asked for.

const NAME_PADDING = 8;
const NODE_COLUMN = widest(nodeNames, `bold ${FONT}`) + 2 * NAME_PADDING;
const WIDEST_NAME = Math.max(40, widest(chareNames, `bold ${FONT}`));
const MOST_WIDTH_FOR_NAMES = 560;
const FOUND_ROW_HEIGHT = 20;
const MOST_THIN_OUTLINES = 8;

let marked = { chares: new Set(), nodes: new Set() };

function mark(chares, nodes) {
  marked = { chares: new Set(chares), nodes: new Set(nodes) };
}

/** Marks chares and nodes, and brings all their rows into view. */
function showRows(chares, nodes = []) {
  mark(chares, nodes);
  const isMarked = (chare, lane) => marked.chares.has(chare) || marked.nodes.has(lanes.node[lane]);
  const [first, last] = [lanes.chare.findIndex(isMarked), lanes.chare.findLastIndex(isMarked)];
  const span = Math.max(PLOT_HEIGHT / FOUND_ROW_HEIGHT, 1.1 * (last + 1 - first));
  if (first !== NOBODY) rows.show((first + last + 1) / 2, 0.5, span);
  revealTimeline();
}

/** Zooms in on a span of time in one lane. */
function showSpan(lane, startNanos, durationNanos) {
  time.show(startNanos + durationNanos / 2, 0.5, 3 * durationNanos);
  mark([lanes.chare[lane]], []);
  rows.show(lane + 0.5, 0.5, PLOT_HEIGHT / FOUND_ROW_HEIGHT);
  revealTimeline();
}

const linkToRows = (text, chares, nodes) => button(text, "Show in the timeline", () => showRows(chares, nodes));

function drawNodes(pen) {
  const [firstLane, endLane] = lanesInView();
  const groups = [];
  for (let lane = firstLane, end; lane < endLane; lane = end) {
    const node = lanes.node[lane];
    end = firstWhere(lane, endLane, (later) => lanes.node[later] > node);
    const [top, bottom] = [Math.max(PLOT_TOP, rows.toPixel(lane)), Math.min(PLOT_BOTTOM, rows.toPixel(end))];
    const isMarked = marked.nodes.has(node);
    const colour = isMarked ? `${COLOURS.blame}30` : node % 2 ? COLOURS.line : COLOURS.ground;
    fill(pen, colour, 0, top, NODE_COLUMN, bottom - top);
    groups.push({ text: nodeNames[node], y: top + Math.min(TALLEST_ROW, bottom - top) / 2, isMarked });
  }
  writeLabels(pen, groups, 16, NAME_PADDING, { colour: COLOURS.ink });
}

/** Writes the marked labels, and then each other label that is at least `spacing` away from all that are written. */
function writeLabels(pen, labels, spacing, x, style) {
  const taken = [];
  for (const { text, y, isMarked } of labels.toSorted((a, b) => b.isMarked - a.isMarked)) {
    const inside = clamp(y, PLOT_TOP + LINE_HEIGHT / 2, PLOT_BOTTOM - LINE_HEIGHT / 2);
    if (taken.some((other) => Math.abs(other - inside) < spacing - 0.01)) continue;
    taken.push(inside);
    pen.font = isMarked ? `bold ${FONT}` : FONT;
    write(pen, text, x, inside, isMarked ? { ...style, colour: COLOURS.blame } : style);
  }
}

function drawNames(pen) {
  const [firstLane, endLane] = lanesInView();
  const every = rows.scale >= LOWEST_NAMED_ROW ? 1 : Math.ceil(TALLEST_ROW / rows.scale);
  const labels = [];
  for (let lane = firstLane; lane < endLane; lane++) {
    const [isMarked, y] = [marked.chares.has(lanes.chare[lane]), middleOf(lane)];
    if (isMarked || (lane % every === 0 && y >= PLOT_TOP && y <= PLOT_BOTTOM)) {
      labels.push({ text: laneName(lane), y, isMarked });
    }
  }
  const style = { align: "right", room: time.offset - NODE_COLUMN - 2 * NAME_PADDING, height: every * rows.scale };
  writeLabels(pen, labels, LOWEST_NAMED_ROW, time.offset - NAME_PADDING, style);
}

/** Returns the first and the last lane of each run of marked rows in view. */
function markedRuns() {
  const [firstLane, endLane] = lanesInView();
  const found = [];
  for (let lane = firstLane; lane < endLane; lane++) {
    if (!marked.chares.has(lanes.chare[lane])) continue;
    if (found.at(-1)?.last === lane - 1) found.at(-1).last = lane;
    else found.push({ first: lane, last: lane });
  }
  return found;
}

/** Many outlines around thin rows would hide them. Those rows get only the bar beside their names. */
function drawMarks(pen) {
  const found = markedRuns();
  const hasOutlines = rows.scale >= LOWEST_NAMED_ROW || found.length <= MOST_THIN_OUTLINES;
  pen.strokeStyle = COLOURS.ink;
  for (const { first, last } of found) {
    const height = Math.round(Math.max(hasOutlines ? 6 : 1, (last + 1 - first) * rows.scale - 1));
    const top = Math.round(middleOf((first + last) / 2) - height / 2);
    fill(pen, COLOURS.blame, time.offset - 4, top, 3, height);
    if (hasOutlines) pen.strokeRect(time.offset + 0.5, top - 0.5, time.pixels - 1, height);
  }
}

timelineLayers.push({
  layOut(width) {
    const wanted = NODE_COLUMN + WIDEST_NAME + 2 * NAME_PADDING;
    time.offset = Math.round(Math.min(wanted, MOST_WIDTH_FOR_NAMES, 0.5 * width));
  },
  draw(pen) {
    clipToRows(pen);
    drawNodes(pen);
    drawNames(pen);
    drawMarks(pen);
  },
  hit({ x, y }) {
    return x < time.offset && laneAt(y) !== NOBODY && { lines: [laneAndNode(laneAt(y))], distance: 0 };
  },
});

const finder = new Picker(byId("find"), chareNames, () => finder.index !== NOBODY && showRows([finder.index]));
