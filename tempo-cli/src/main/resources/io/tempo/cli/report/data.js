// Unpacks what PageData.java wrote.

/** In a name, these cannot be seen or typed, or would turn the text after it right to left. So they become spaces. */
const CONTROL_CHARACTERS = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

const report = JSON.parse(byId("data").textContent, (_, value) =>
  typeof value === "string" ? value.replace(CONTROL_CHARACTERS, " ") : value,
);

/** Decodes the output of Table.pack. It multiplies rather than shifts, because a shift would cut a time to 32 bits. */
function unpack(base64, columnNames) {
  const bytes = atob(base64);
  let position = 0;
  const next = () => {
    let byte = bytes.charCodeAt(position++);
    const isNegative = byte & 1;
    let half = (byte & 0x7f) >> 1;
    for (let weight = 0x40; byte >= 0x80; weight *= 0x80) {
      byte = bytes.charCodeAt(position++);
      half += (byte & 0x7f) * weight;
    }
    return isNegative ? -half - 1 : half;
  };
  const table = { size: next() };
  for (const name of columnNames) {
    const column = (table[name] = new Float64Array(table.size));
    for (let row = 0, value = 0; row < column.length; row++) column[row] = value += next();
  }
  return table;
}

const SPAN_COLUMNS = ["lane", "start", "duration"];
const CALL_COLUMNS = [...SPAN_COLUMNS, "label", "peer", "bytes"];

const lanes = unpack(report.lanes, ["node", "chare"]);
const runs = unpack(report.runs, SPAN_COLUMNS);
const sleeps = unpack(report.sleeps, SPAN_COLUMNS);
const coreWaits = unpack(report.coreWaits, SPAN_COLUMNS);
const waits = unpack(report.waits, CALL_COLUMNS);
const sends = unpack(report.sends, CALL_COLUMNS);
const arrows = unpack(report.arrows, ["from", "start", "to", "duration", "send", "wait"]);
const NOBODY = -1;

/** Two arrays may have one name. The later chares of a name then get a number, so that each can be told apart. */
function distinctNames(names) {
  const counts = new Map();
  return names.map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  });
}

const chareNames = distinctNames(report.chares);
const nodeNames = report.nodes.map((_, node) => `node ${node}`);
const laneName = (lane) => chareNames[lanes.chare[lane]];
const laneAndNode = (lane) => `${laneName(lane)} on node ${lanes.node[lane]}`;
const labelOf = (slices, row) => report.labels[slices.label[row]];
const endOf = (slices, row) => slices.start[row] + slices.duration[row];

/** The first slice of a lane that has not ended before `nanos`, or else the first slice of a later lane. */
const firstSlice = (slices, lane, nanos) =>
  firstWhere(0, slices.size, (row) => (slices.lane[row] - lane || endOf(slices, row) - nanos) >= 0);

/** Returns the range of rows (start inclusive, end exclusive) of a lane's slices that overlap a span of time. */
function slicesBetween(slices, lane, fromNanos, toNanos) {
  const first = firstSlice(slices, lane, fromNanos);
  return [first, firstWhere(first, slices.size, (row) => slices.lane[row] > lane || slices.start[row] > toNanos)];
}
