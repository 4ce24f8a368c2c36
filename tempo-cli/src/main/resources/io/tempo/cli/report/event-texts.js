// Puts the job's events into words.

const MOVE_REASONS = new Map([
  ["balance", "To balance the load"],
  ["undo", "To undo a move"],
  ["request", "Asked for with moveTo"],
  ["join", "A node had joined"],
  ["leave", "A node was leaving"],
  ["stay", "A leave was called off"],
  ["loss", "A node was lost"],
]);
const LISTED_ROUTES = 4;

const subjectOf = (event) => event.array ?? "the phases";
const stepWord = (event) => (event.array === null ? "phase" : "step");
const stepOf = (event) => `${stepWord(event)} ${formatNumber(event.step)}`;
const nodesOf = ({ nodes }) => `${nodes.length === 1 ? "node" : "nodes"} ${nodes.join(", ")}`;

function describeRoute({ from, to, count, which }, isOfElements) {
  const way = `from node ${from} to node ${to}`;
  if (isOfElements) return `${counted(count, "element")} ${way}: ${which}`;
  if (which.endsWith("...")) return `${counted(count, "member")} ${way}: ${which}`;
  return `${count === 1 ? "Member" : "Members"} ${which} ${way}`;
}

function describeMove(move, mostRoutes) {
  const routes = move.routes.slice(0, mostRoutes);
  const unlisted = routes.reduce((rest, route) => rest - route.count, move.count);
  const reason = MOVE_REASONS.get(move.reason);
  return [
    `Move in ${move.array}${move.step === NOBODY ? "" : ` at ${stepOf(move)}`}`,
    ...routes.map((route) => describeRoute(route, move.isOfElements)),
    unlisted > 0 && `and ${formatNumber(unlisted)} more between other nodes`,
    reason && (move.detail ? `${reason}: ${move.detail}` : reason),
  ];
}

const EVENT_TEXTS = {
  move: describeMove,
  checkpoint: (event) => [`Checkpoint of ${subjectOf(event)} at ${stepOf(event)}`, formatBytes(event.bytes)],
  recovery: (event) => [
    `Recovery of ${subjectOf(event)}`,
    `Back to ${stepOf(event)}, after the loss of ${nodesOf(event)}`,
  ],
  resume: (event) => [`Resume of ${subjectOf(event)}`, `From the checkpoint at ${stepOf(event)}`],
  join: (event) => [`Node ${event.nodes[0]} joined`],
  leave: (event) => [`Node ${event.nodes[0]} left`],
  loss: (event) => [`Node ${event.nodes[0]} was lost`, event.detail && `Cause: ${event.detail}`],
};

/** Returns a title, and lines of detail. */
const describeEvent = (event, mostRoutes = LISTED_ROUTES) => EVENT_TEXTS[event.kind](event, mostRoutes).filter(Boolean);

const unitOf = (move) => (move.isOfElements ? "call" : "step");
const unitsToRepay = (move) => counted(Math.ceil(move.duration / (move.beforeNanos - move.afterNanos)), unitOf(move));

function compareSpeeds({ isOfElements, beforeNanos, afterNanos }) {
  if (!isOfElements) return `A step took ${formatNanos(beforeNanos)} before, and ${formatNanos(afterNanos)} after.`;
  const [before, after] = [beforeNanos, afterNanos].map((nanos) =>
    (1e9 / nanos).toLocaleString("en-US", { maximumSignificantDigits: 3 }),
  );
  return `It ran ${before} calls a second before, and ${after} after.`;
}

/** By the names of MoveEffect.Verdict. */
const VERDICT_TEXTS = {
  HELPED: (move) => ["Helped", `${compareSpeeds(move)} That repaid the pause within ${unitsToRepay(move)}.`],
  NOT_REPAID: (move) => [
    "Faster, but not repaid",
    `${compareSpeeds(move)} The pause needs ${unitsToRepay(move)} to be repaid, and the trace has only ` +
      `${formatNumber(move.unitsAfter)} under this placement.`,
  ],
  HURT: (move) => ["Hurt", compareSpeeds(move)],
  NO_CHANGE: (move) => ["Made no difference", compareSpeeds(move)],
  TOO_NOISY: (move) => ["Too uneven to tell", `${compareSpeeds(move)} The speed varied too much to trust that.`],
  TOO_FEW: (move) => [
    "Too little to tell",
    `The trace has ${counted(move.unitsBefore, unitOf(move))} before, and ${formatNumber(move.unitsAfter)} after.`,
  ],
  EVENTS_MISSING: (move) => [
    "Cannot tell",
    move.reason === "loss" ? "The loss changed more than the move did." : "Events were dropped, or lost with a node.",
  ],
};

/** Returns a move's verdict and its grounds, and nothing for another event. */
const describeEffect = (event) => (event.verdict ? VERDICT_TEXTS[event.verdict](event) : []);
