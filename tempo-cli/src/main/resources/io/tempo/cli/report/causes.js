// Heads the page with the worst straggler, and lists the others.

byId("headline").textContent = report.headline;
if (report.oneStandsOut) mark([report.stragglers[0].chare], []);

const longestDelay = largest(report.stragglers, ({ delayNanos }) => delayNanos);
new DataTable(
  byId("causes"),
  [
    nameColumn("Chare", ({ name, chare }) => linkToRows(name, [chare])),
    meterColumn(({ delayNanos }) => [["blame", Math.max(0, delayNanos) / longestDelay]]),
    figureColumn("Delay", "delayNanos"),
    figureColumn("Others waited", "causedNanos"),
    figureColumn("It waited", "waitedNanos"),
    figureColumn("Computing", "computingNanos"),
  ],
  report.stragglers,
);
