// Handles the pointer, the keys and the buttons of the timeline.

const SEND_REACH_PIXELS = 3;

let redrawPending = false;

function redrawSoon() {
  if (redrawPending) return;
  redrawPending = true;
  requestAnimationFrame(() => {
    redrawPending = false;
    drawTimeline();
  });
}

function showChare(chare) {
  markedChare = chare;
  rows.show(lanes.chare.indexOf(chare) + 0.5, 0.5, PLOT_HEIGHT / 16);
  byId("timeline").scrollIntoView({ block: "nearest" });
  redrawSoon();
}

function sliceNear(slices, lane, nanos, reachNanos = 0) {
  const [first, end] = slicesBetween(slices, lane, nanos - reachNanos, nanos + reachNanos);
  return first < end ? first : undefined;
}

function describeState(lane, nanos) {
  const wait = sliceNear(waits, lane, nanos);
  if (wait !== undefined) {
    const peer = waits.peer[wait];
    return [
      `Waits ${formatNanos(waits.duration[wait])} in ${report.labels[waits.label[wait]]}`,
      peer !== NOBODY && peer !== lanes.chare[lane] && `for ${report.chares[peer]}`,
      waits.bytes[wait] > 0 && formatBytes(waits.bytes[wait]),
    ];
  }
  const sleep = sliceNear(sleeps, lane, nanos);
  if (sleep !== undefined) return [`Sleeps ${formatNanos(sleeps.duration[sleep])}`];
  const run = sliceNear(runs, lane, nanos);
  if (run === undefined) return ["Not running here"];
  if (nanos > report.wholeNanos) return ["Unknown: events were dropped"];
  return [`Computes ${formatNanos(computingNanos(run, lane, nanos))}`];
}

/** Computing has no slices of its own: it is the gap between the pauses on either side. */
function computingNanos(run, lane, nanos) {
  let start = runs.start[run];
  let end = Math.min(start + runs.duration[run], report.wholeNanos);
  for (const pauses of [waits, sleeps]) {
    const next = firstSlice(pauses, lane, nanos);
    if (pauses.lane[next] === lane) end = Math.min(end, pauses.start[next]);
    if (pauses.lane[next - 1] === lane) start = Math.max(start, pauses.start[next - 1] + pauses.duration[next - 1]);
  }
  return end - start;
}

function describeSends(lane, nanos) {
  const reachNanos = SEND_REACH_PIXELS / time.scale;
  const [first, end] = slicesBetween(sends, lane, nanos - reachNanos, nanos + reachNanos);
  const lines = [];
  for (let row = first; row < Math.min(end, first + 3); row++) {
    const receiver = sends.peer[row] === NOBODY ? "" : ` to ${report.chares[sends.peer[row]]}`;
    lines.push(`${report.labels[sends.label[row]]}${receiver}, ${formatBytes(sends.bytes[row])}`);
  }
  return end - first > lines.length ? [...lines, `and ${formatNumber(end - first - lines.length)} more`] : lines;
}

function describePoint({ x, y }) {
  const lane = Math.floor(rows.toValue(y));
  if (y < RULER || lane >= lanes.size) return [];
  const title = `${laneName(lane)} on node ${lanes.node[lane]}`;
  if (x < GUTTER) return [title];
  const nanos = time.toValue(x);
  const when = `${title}, at ${formatNanos(nanos, 1 / time.scale)}`;
  return [when, ...describeState(lane, nanos), ...describeSends(lane, nanos)].filter(Boolean);
}

function onWheel(event) {
  event.preventDefault();
  const { x, y } = pointerIn(event.target, event);
  const pixelsPerStep = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const zoomBy = (delta) => Math.exp((-delta * pixelsPerStep) / 300);
  // With Shift, most browsers report the wheel as sideways.
  if (event.shiftKey || x < GUTTER) rows.zoom(zoomBy(event.deltaY || event.deltaX), y);
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) time.pan(event.deltaX * pixelsPerStep);
  else time.zoom(zoomBy(event.deltaY), x);
  hideTooltip();
  redrawSoon();
}

const COMMANDS = [
  { button: "time-in", keys: ["+", "="], run: () => time.zoom(2) },
  { button: "time-out", keys: ["-"], run: () => time.zoom(1 / 2) },
  { button: "rows-in", keys: ["]"], run: () => rows.zoom(2) },
  { button: "rows-out", keys: ["["], run: () => rows.zoom(1 / 2) },
  { button: "reset", keys: ["0"], run: () => [time, rows].forEach((axis) => axis.showAll()) },
  { keys: ["ArrowLeft"], run: () => time.pan(-time.pixels / 5) },
  { keys: ["ArrowRight"], run: () => time.pan(time.pixels / 5) },
  { keys: ["ArrowUp"], run: () => rows.pan(-rows.pixels / 5) },
  { keys: ["ArrowDown"], run: () => rows.pan(rows.pixels / 5) },
];

function obey(command, event) {
  event.preventDefault();
  command.run();
  drawTimeline();
}

function connectTimeline() {
  const canvas = byId("timeline");
  let dragged = null;
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    dragged = event;
    hideTooltip();
  };
  canvas.onpointerup = canvas.onpointercancel = () => (dragged = null);
  canvas.onpointerleave = hideTooltip;
  canvas.onpointermove = (event) => {
    if (!dragged) return showTooltip(event, describePoint(pointerIn(canvas, event)));
    time.pan(dragged.clientX - event.clientX);
    rows.pan(dragged.clientY - event.clientY);
    dragged = event;
    redrawSoon();
  };
  canvas.onkeydown = (event) => {
    const command = COMMANDS.find(({ keys }) => keys.includes(event.key));
    if (command && !event.ctrlKey && !event.metaKey && !event.altKey) obey(command, event);
  };
  for (const command of COMMANDS) {
    if (command.button) byId(command.button).onclick = (event) => obey(command, event);
  }
  byId("arrows").onchange = redrawSoon;
}
