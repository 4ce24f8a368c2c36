// Unpacks what PageData.java wrote.

const report = JSON.parse(byId("data").textContent);

/** Decodes the output of Table.pack. It multiplies rather than shifts, because a shift would cut a time to 32 bits. */
function unpack(base64, columnNames) {
  const bytes = atob(base64);
  let position = 0;
  const next = () => {
    let zigzag = 0;
    for (let weight = 1, byte = 0x80; byte >= 0x80; weight *= 0x80) {
      byte = bytes.charCodeAt(position++);
      zigzag += (byte & 0x7f) * weight;
    }
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  };
  const table = { size: next() };
  for (const name of columnNames) {
    const column = (table[name] = new Float64Array(table.size));
    for (let row = 0, value = 0; row < table.size; row++) column[row] = value += next();
  }
  return table;
}

const unpackSlices = (base64) => unpack(base64, ["lane", "start", "duration", "label", "peer", "bytes"]);

const lanes = unpack(report.lanes, ["node", "chare"]);
const runs = unpackSlices(report.runs);
const waits = unpackSlices(report.waits);
const sleeps = unpackSlices(report.sleeps);
const sends = unpackSlices(report.sends);
const arrows = unpack(report.arrows, ["from", "start", "to", "duration"]);
const NOBODY = -1;

const laneName = (lane) => report.chares[lanes.chare[lane]];

/** The first slice of a lane that has not ended before `nanos`, or else the first slice of a later lane. */
function firstSlice(slices, lane, nanos) {
  let low = 0;
  for (let high = slices.size; low < high;) {
    const middle = (low + high) >>> 1;
    const order = slices.lane[middle] - lane || slices.start[middle] + slices.duration[middle] - nanos;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the range of rows (start inclusive, end exclusive) of a lane's slices that overlap a span of time. */
function slicesBetween(slices, lane, fromNanos, toNanos) {
  const first = firstSlice(slices, lane, fromNanos);
  let end = firstSlice(slices, lane, toNanos);
  while (slices.lane[end] === lane && slices.start[end] <= toNanos) end++;
  return [first, end];
}
