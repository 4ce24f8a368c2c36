// Tells what a chare does at the point under the pointer.

const SEND_REACH_PIXELS = 3;
const MOST_SENDS_TOLD = 3;

function sliceAt(slices, lane, nanos) {
  const [first, end] = slicesBetween(slices, lane, nanos, nanos);
  return first < end ? first : undefined;
}

function describeState(lane, nanos) {
  const [core, wait, sleep, run] = [coreWaits, waits, sleeps, runs].map((slices) => sliceAt(slices, lane, nanos));
  if (core !== undefined) {
    const call = wait === undefined ? undefined : `before it returns from ${labelOf(waits, wait).name}`;
    return [`Waits ${formatNanos(coreWaits.duration[core])} for a core`, call];
  }
  if (wait !== undefined) {
    const peer = waits.peer[wait];
    return [
      `Waits ${formatNanos(nanosWithCore(waits, wait))} in ${labelOf(waits, wait).name}`,
      peer !== NOBODY && peer !== lanes.chare[lane] && `for ${chareNames[peer]}`,
      waits.bytes[wait] > 0 && formatBytes(waits.bytes[wait]),
    ];
  }
  if (sleep !== undefined) return [`Sleeps ${formatNanos(nanosWithCore(sleeps, sleep))}`];
  if (run === undefined) return ["Not running here"];
  if (nanos > report.wholeNanos) return ["Unknown: events were dropped"];
  return [`Computes ${formatNanos(computingNanos(run, lane, nanos))}`];
}

/** A slice's length, less the time in it that its chare waited for a core. */
function nanosWithCore(slices, row) {
  const [from, to] = [slices.start[row], endOf(slices, row)];
  const [first, end] = slicesBetween(coreWaits, slices.lane[row], from, to);
  let nanos = to - from;
  for (let core = first; core < end; core++) {
    nanos -= Math.min(to, endOf(coreWaits, core)) - Math.max(from, coreWaits.start[core]);
  }
  return nanos;
}

/** Computing has no slices of its own: it is the gap between the pauses on either side. */
function computingNanos(run, lane, nanos) {
  let start = runs.start[run];
  let end = Math.min(endOf(runs, run), report.wholeNanos);
  for (const pauses of [waits, sleeps, coreWaits]) {
    const next = firstSlice(pauses, lane, nanos);
    if (pauses.lane[next] === lane) end = Math.min(end, pauses.start[next]);
    if (pauses.lane[next - 1] === lane) start = Math.max(start, endOf(pauses, next - 1));
  }
  return end - start;
}

/** Sends that have no arrow can be seen only in this way. */
function describeSends(lane, nanos) {
  const reachNanos = SEND_REACH_PIXELS / time.scale;
  const [first, end] = slicesBetween(sends, lane, nanos - reachNanos, nanos + reachNanos);
  if (end - first > MOST_SENDS_TOLD) return [`${counted(end - first, "send")} near here`];
  return Array.from({ length: end - first }, (_, at) => {
    const row = first + at;
    const receiver = sends.peer[row] === NOBODY ? "" : ` to ${chareNames[sends.peer[row]]}`;
    return `${labelOf(sends, row).name}${receiver}, ${counted(sends.bytes[row], "byte")}`;
  });
}

function describePoint(lane, nanos) {
  const when = `${laneAndNode(lane)}, at ${formatNanos(nanos, 1 / time.scale)}`;
  return [when, ...describeState(lane, nanos), ...describeSends(lane, nanos)].filter(Boolean);
}

timelineLayers.push({
  hit(point) {
    const lane = laneAt(point.y);
    if (lane === NOBODY || !inPlot(point)) return undefined;
    return { lines: describePoint(lane, time.toValue(point.x)), distance: Infinity };
  },
});
