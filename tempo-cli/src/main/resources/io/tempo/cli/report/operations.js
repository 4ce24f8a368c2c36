// Lists the totals of each operation, and below it those of each of its tags.

function sumOf(name, parts) {
  const sum = (key) => parts.reduce((total, part) => total + part[key], 0);
  const { longestNanos, longestWait } = parts.reduce((a, b) => (b.longestNanos > a.longestNanos ? b : a));
  return { name, calls: sum("calls"), bytes: sum("bytes"), waitedNanos: sum("waitedNanos"), longestNanos, longestWait };
}

function operationItems() {
  const items = [];
  // Of those that never waited, the most frequent come first.
  const byCalls = report.operations.toSorted((a, b) => b.calls - a.calls);
  const ofChares = byCalls.filter((total) => !total.hosted);
  for (const [operation, totals] of Map.groupBy(ofChares, (total) => total.operation)) {
    const parts = totals.map((total) => ({ ...total, name: total.tag ?? "(no tag)" }));
    items.push({ ...sumOf(operation, parts), parts: totals.some((total) => total.tag !== null) ? parts : undefined });
  }
  // Main mostly waits for the whole job. So its calls come last, and have no bars to dwarf the others.
  const parts = byCalls
    .filter((total) => total.hosted)
    .map((total) => ({ ...total, name: `${total.operation} ${total.tag ?? ""}`.trimEnd() }));
  return parts.length ? [...items, { ...sumOf("main and inboxes", parts), parts, hosted: true, staysLast: true }] : items;
}

function linkToLongestWait({ longestNanos, longestWait: row }) {
  if (longestNanos === 0) return "0";
  return button(formatNanos(longestNanos), "Show this wait in the timeline", () =>
    showSpan(waits.lane[row], waits.start[row], waits.duration[row]),
  );
}

const operations = operationItems();
const mostWaited = largest(operations, (item) => (item.hosted ? 0 : item.waitedNanos));

new DataTable(
  byId("operations"),
  [
    nameColumn("Operation and tag", (item) => item.name),
    meterColumn((item) => (item.hosted ? [] : [["faint", item.waitedNanos / mostWaited]])),
    figureColumn("Waited", "waitedNanos"),
    { title: "Longest wait", key: "longestNanos", cell: linkToLongestWait },
    figureColumn("Calls", "calls", formatNumber),
    figureColumn("Bytes", "bytes", formatBytes),
  ],
  operations,
  { sortKey: "waitedNanos" },
);
