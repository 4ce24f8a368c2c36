// Shows the critical path: as a strip above the rows, as a line through them, and as totals below them.

/** In the order of CriticalPath.Kind. */
const PATH_KINDS = [
  { text: "computing", colour: "computing" },
  { text: "waiting for a core", colour: "core" },
  { text: "in the network", colour: "ink", isNetwork: true, crossesRows: true },
  { text: "in pauses, starts and other waits", colour: "idle", crossesRows: true },
  { text: "sleeping", colour: "sleeping" },
];
const PATH_REACH_PIXELS = 4;
const STRIP_TOP = PATH_TOP + 1;
const STRIP_HEIGHT = PLOT_TOP - PATH_TOP - 6;

/** The segments are in the order of time, and each begins where the one before ends. */
const path = unpack(report.criticalPath, ["lane", "start", "duration", "kind"]);
const showsPath = () => byId("path").checked && path.size > 0;

/** Calls `visit(segment, nanos)` for each segment that overlaps a span of time, with the length of the overlap. */
function forEachSegment(fromNanos, toNanos, visit) {
  let segment = firstWhere(0, path.size, (row) => endOf(path, row) > fromNanos);
  for (; segment < path.size && path.start[segment] < toNanos; segment++) {
    visit(segment, Math.min(toNanos, endOf(path, segment)) - Math.max(fromNanos, path.start[segment]));
  }
}

function nanosByKind(fromNanos, toNanos) {
  const sums = PATH_KINDS.map(() => 0);
  forEachSegment(fromNanos, toNanos, (segment, nanos) => (sums[path.kind[segment]] += nanos));
  return sums;
}

/** Each column of pixels stacks the kinds in proportion to their time, so no zoom hides one. */
function drawStrip(pen) {
  if (!showsPath()) return;
  const room = time.offset - 2 * NAME_PADDING;
  write(pen, "critical path", time.offset - NAME_PADDING, STRIP_TOP + STRIP_HEIGHT / 2, {
    colour: COLOURS.blame,
    align: "right",
    room,
  });
  for (let x = time.offset; x < time.offset + time.pixels; x++) {
    let y = STRIP_TOP + STRIP_HEIGHT;
    nanosByKind(time.toValue(x), time.toValue(x + 1)).forEach((nanos, kind) => {
      const height = STRIP_HEIGHT * nanos * time.scale;
      if (height > 0) fill(pen, COLOURS[PATH_KINDS[kind].colour], x, (y -= height), 1, height);
    });
  }
}

function segmentAt(nanos) {
  const segment = firstWhere(0, path.size, (row) => endOf(path, row) > nanos);
  return path.start[segment] <= nanos ? segment : undefined;
}

const describeSegment = (segment) =>
  `On the critical path: ${formatNanos(path.duration[segment])} ${PATH_KINDS[path.kind[segment]].text}`;

function showSegment(segment) {
  showSpan(path.lane[segment], path.start[segment], path.duration[segment]);
}

function hitPath({ x, y }) {
  const nanos = time.toValue(x);
  const segment = showsPath() && x >= time.offset ? segmentAt(nanos) : undefined;
  if (segment === undefined || y < PATH_TOP) return undefined;
  const lane = path.lane[segment];
  if (y < PLOT_TOP) {
    const lines = [laneAndNode(lane), describeSegment(segment), "Click to zoom in on it"];
    return { lines, distance: 0, click: () => showSegment(segment) };
  }
  if (Math.abs(y - middleOf(lane)) > PATH_REACH_PIXELS) return undefined;
  // An arrow within reach is nearer than this.
  return { lines: [...describePoint(lane, nanos), describeSegment(segment)], distance: ARROW_REACH_PIXELS + 1 };
}

function listPathTotals() {
  const sums = nanosByKind(0, Infinity);
  const total = sums.reduce((a, b) => a + b);
  const longestFirst = [...sums.keys()].filter((kind) => sums[kind] > 0).sort((a, b) => sums[b] - sums[a]);
  const entries = longestFirst.map((kind) => {
    const { text, colour } = PATH_KINDS[kind];
    const percent = (100 * sums[kind]) / total;
    const share = percent < 1 ? "<1" : percent > 99 && percent < 100 ? ">99" : formatNumber(percent);
    return legendEntry(colour, `${formatNanos(sums[kind])} ${text} (${share}%)`);
  });
  byId("path-totals").append(element("b", `Critical path, ${formatNanos(total)}:`), ...entries);
  byId("path-totals").hidden = path.size === 0;
}

listPathTotals();
timelineLayers.push({ draw: drawStrip, hit: hitPath });
byId("path").onchange = drawTimeline;
