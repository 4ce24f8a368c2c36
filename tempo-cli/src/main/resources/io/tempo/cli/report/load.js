// Lists how the chares of each node spent their time.

const nodeLoads = report.nodes.map((load, node) => ({ ...load, node }));
const greatestLoad = largest(nodeLoads, (load) => load.computing + load.core + load.waiting + load.sleeping);

new DataTable(
  byId("nodes"),
  [
    nameColumn("Node", ({ node, chares }) => (chares ? linkToRows(nodeNames[node], [], [node]) : nodeNames[node])),
    figureColumn("Chares", "chares", formatNumber),
    meterColumn((load) => Object.keys(STATES).map((state) => [state, load[state] / greatestLoad])),
    figureColumn("Computing", "computing"),
    figureColumn("Waiting for a core", "core"),
    figureColumn("Waiting", "waiting"),
    figureColumn("Sleeping", "sleeping"),
  ],
  nodeLoads,
  // If some nodes must be left out at first, the busiest are the ones to show.
  { sortKey: nodeLoads.length > FIRST_ROWS + 1 ? "computing" : undefined },
);
