// Lists how the chares of each node spent their time.

const nodeLoads = report.nodes.map((load, node) => ({ ...load, node }));
const greatestLoad = largest(nodeLoads, (load) => load.computing + load.core + load.waiting + load.sleeping);

function linkToNode({ node, chares, isLost }) {
  if (isLost) return `${nodeNames[node]} (lost)`;
  return chares > 0 ? linkToRows(nodeNames[node], [], [node]) : nodeNames[node];
}

/** A lost node's figures are unknown, which a 0 would hide. */
const loadColumn = (title, key, format = formatNanos) => ({
  title,
  key,
  cell: (load) => (load.isLost ? "?" : format(load[key])),
});

new DataTable(
  byId("nodes"),
  [
    nameColumn("Node", linkToNode),
    loadColumn("Chares", "chares", formatNumber),
    meterColumn((load) => Object.keys(STATES).map((state) => [state, load[state] / greatestLoad])),
    loadColumn("Computing", "computing"),
    loadColumn("Waiting for a core", "core"),
    loadColumn("Waiting", "waiting"),
    loadColumn("Sleeping", "sleeping"),
  ],
  nodeLoads,
  // If some nodes must be left out at first, the busiest are the ones to show.
  { sortKey: nodeLoads.length > FIRST_ROWS + 1 ? "computing" : undefined },
);
