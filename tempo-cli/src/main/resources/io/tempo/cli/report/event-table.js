// Lists the job's events, with the verdict on each move.

const FEWEST_JOINED_CHECKPOINTS = 3;
const FIRST_EVENT_ROWS = 12;

/** One row stands for an array's checkpoints between two other events, or they would push those out of sight. */
function joinCheckpoints(checkpoints) {
  return [...Map.groupBy(checkpoints, (event) => event.array).values()]
    .flatMap((all) => (all.length < FEWEST_JOINED_CHECKPOINTS ? all.map(rowOfEvent) : rowOfCheckpoints(all)))
    .sort((a, b) => a.span.start - b.span.start);
}

function rowOfCheckpoints(all) {
  const [first, last] = [all[0], all.at(-1)];
  const sum = (key) => all.reduce((total, event) => total + event[key], 0);
  const mean = `${formatBytes(Math.round(sum("bytes") / all.length))} in ${formatNanos(sum("duration") / all.length)}`;
  return {
    lines: [
      `${counted(all.length, "checkpoint")} of ${subjectOf(first)}`,
      `From ${stepOf(first)} to ${stepOf(last)}. On average, ${mean}`,
    ],
    effect: [],
    span: { start: first.start, duration: last.start + last.duration - first.start },
    tookNanos: sum("duration"),
  };
}

function rowOfEvent(event) {
  const lines = describeEvent(event, Infinity);
  return { lines, effect: describeEffect(event), span: event, tookNanos: event.duration };
}

function eventRows() {
  const list = [];
  const checkpoints = [];
  for (const event of jobEvents) {
    if (event.kind === "checkpoint") checkpoints.push(event);
    else list.push(...joinCheckpoints(checkpoints.splice(0)), rowOfEvent(event));
  }
  return [...list, ...joinCheckpoints(checkpoints)];
}

/** The first line is a title. Of many lines, those in the middle show on request. */
function linesCell([title = "", ...details]) {
  const notes = details.map((line) => styled("note", "div", line));
  if (notes.length > LISTED_ROUTES + 2) {
    const rest = notes.slice(LISTED_ROUTES, -1);
    const more = element("div");
    more.append(button(`${rest.length} more`, "Show more lines", () => more.replaceWith(...rest)));
    notes.splice(LISTED_ROUTES, rest.length, more);
  }
  return element("div", element("div", title), ...notes);
}

const linkToEvent = ({ span }) => button(formatNanos(span.start), "Show in the timeline", () => showEvent(span));

function eventsNote({ areInferred, dropped }) {
  if (areInferred) return "A trace of version 1 has no job events. These are the moves that its members' rows reveal.";
  const lack = dropped > 0 ? ` The trace lacks ${counted(dropped, "later event")}.` : "";
  return `Moves, checkpoints, recoveries, and nodes that came or went. Click a time to see it in the timeline.${lack}`;
}

byId("events-note").textContent = eventsNote(report.events);
new DataTable(
  byId("event-list"),
  [
    { title: "When", cell: linkToEvent },
    nameColumn("What happened", (row) => linesCell(row.lines)),
    figureColumn("Took", "tookNanos", (nanos) => (nanos > 0 ? formatNanos(nanos) : "")),
    nameColumn("Did it help?", (row) => linesCell(row.effect)),
  ],
  eventRows(),
  { firstRows: FIRST_EVENT_ROWS },
);
if (jobEvents.length === 0) byId("events").remove();
