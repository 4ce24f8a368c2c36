// Marks the job's events in a strip below the ruler.

const jobEvents = report.events.list;

/** Later kinds draw over earlier ones, so that frequent checkpoints hide nothing. */
const EVENT_MARKS = new Map([
  ["checkpoint", { colour: "faint", symbol: "C" }],
  ["resume", { colour: "ink", symbol: "R" }],
  ["join", { colour: "ink", symbol: "+" }],
  ["leave", { colour: "ink", symbol: "−" }],
  ["recovery", { colour: "blame", symbol: "R" }],
  ["loss", { colour: "blame", symbol: "×" }],
  ["move", { colour: "link", symbol: "M" }],
]);
const MARK_SIZE = EVENT_STRIP - 4;
const MARK_TOP = RULER + 1;

/** The badges that are in view, each with its `event` and its `left` edge, in the order in which they are drawn. */
let badges = [];

/** Events often come together, as a loss and its recovery do. A badge then gives way to the right, by a few places. */
function placeBadges() {
  const inView = jobEvents.filter(({ start, duration }) => start + duration >= time.start && start <= time.end);
  const lastLeft = time.offset + time.pixels - MARK_SIZE;
  let free = -Infinity;
  const placed = inView.map((event) => {
    const own = Math.round(Math.max(time.offset, time.toPixel(event.start)));
    if (event.kind === "checkpoint") return { event, left: Math.min(own, lastLeft) };
    const left = clamp(free, own, own + 3 * MARK_SIZE);
    free = left + MARK_SIZE + 1;
    return { event, left: Math.min(left, lastLeft) };
  });
  return [...EVENT_MARKS.keys()].flatMap((kind) => placed.filter(({ event }) => event.kind === kind));
}

/** Returns the left edge and the width of the part of an event that is in view. */
function extentOf({ start, duration }) {
  const [left, right] = [start, start + duration].map((nanos) =>
    clamp(time.toPixel(nanos), time.offset, time.offset + time.pixels),
  );
  return [Math.round(left), Math.max(1, right - left)];
}

function drawEventMarks(pen) {
  if (jobEvents.length === 0) return;
  const middle = MARK_TOP + MARK_SIZE / 2;
  const room = time.offset - 2 * NAME_PADDING;
  write(pen, "job events", time.offset - NAME_PADDING, middle, { align: "right", room });
  badges = placeBadges();
  for (const { event } of badges) {
    const colour = COLOURS[EVENT_MARKS.get(event.kind).colour];
    const [left, width] = extentOf(event);
    fill(pen, `${colour}50`, left, MARK_TOP, width, MARK_SIZE);
    if (event.kind !== "checkpoint") fill(pen, `${colour}a0`, left, MARK_TOP, 1, PLOT_BOTTOM - MARK_TOP);
  }
  for (const { event, left } of badges) {
    const { colour, symbol } = EVENT_MARKS.get(event.kind);
    fill(pen, COLOURS.paper, left - 1, MARK_TOP, 1, MARK_SIZE);
    fill(pen, COLOURS[colour], left, MARK_TOP, MARK_SIZE, MARK_SIZE);
    write(pen, symbol, left + MARK_SIZE / 2, middle + 1, { colour: COLOURS.paper, align: "center" });
  }
}

/** Zooms in on an event, with as much around it as shows its effect. */
function showEvent({ start, duration, beforeNanos = 0, afterNanos = 0, isOfElements }) {
  const around = (beforeNanos + afterNanos) * (isOfElements ? 50 : 3);
  time.show(start + duration / 2, 0.5, 3 * duration + around || time.total / 50);
  revealTimeline();
}

function hitEventMark({ x, y }) {
  if (y < RULER || y >= RULER + EVENT_STRIP) return undefined;
  const covers = (left, width) => x >= left && x <= left + width;
  const badge =
    badges.findLast(({ left }) => covers(left, MARK_SIZE)) ??
    badges.findLast(({ event }) => covers(...extentOf(event)));
  if (!badge) return undefined;
  const { event } = badge;
  const [left, width] = extentOf(event);
  const [verdict, grounds] = describeEffect(event);
  return {
    lines: [
      ...describeEvent(event),
      `At ${formatNanos(event.start)}${event.duration > 0 ? `, for ${formatNanos(event.duration)}` : ""}`,
      ...(verdict ? [`${verdict}. ${grounds}`] : []),
    ],
    distance: 0,
    highlight: (pen) => fill(pen, `${COLOURS.ink}40`, left, PLOT_TOP, Math.max(2, width), PLOT_HEIGHT),
    click: () => showEvent(event),
  };
}

timelineLayers.push({ draw: drawEventMarks, hit: hitEventMark });
