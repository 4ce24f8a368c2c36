// Heads the page with the verdict, and lists the roots of the waiting.

function showLongestTimeInNetwork() {
  let longest;
  forEachSegment(0, Infinity, (segment, nanos) => {
    if (PATH_KINDS[path.kind[segment]].isNetwork && !(nanos <= path.duration[longest])) longest = segment;
  });
  showSegment(longest);
}

/** A root's name lacks the number that tells apart two chares of one name. */
const distinctRootName = ({ name, chare }) => name.replace(report.chares[chare], () => chareNames[chare]);

function linkToRoot(root) {
  const { name, chare, onPathNanos } = root;
  if (chare !== NOBODY) return linkToRows(distinctRootName(root), [chare]);
  return onPathNanos === 0 ? name : button(name, "Show its longest part of the critical path", showLongestTimeInNetwork);
}

function showVerdict({ text, chares, nodes }) {
  // No line may break between a number and its unit.
  byId("headline").textContent = text.replace(/(?<=\d) (?=[nµm]?s\b)/g, "\u00a0");
  byId("show-cause").hidden = chares.length + nodes.length === 0;
  byId("show-cause").onclick = () => showRows(chares, chares.length === 0 ? nodes : []);
  mark(chares, chares.length === 0 ? nodes : []);
}

showVerdict(report.verdict);
byId("causes-legend").append(
  legendEntry("blame", "direct: for the cause itself"),
  legendEntry("indirect", "indirect: for chares that it delayed, or for its core"),
);

const mostCaused = largest(report.roots, (root) => root.directNanos + root.indirectNanos);
new DataTable(
  byId("causes"),
  [
    nameColumn("Cause", linkToRoot),
    meterColumn((root) => [
      ["blame", root.directNanos / mostCaused],
      ["indirect", root.indirectNanos / mostCaused],
    ]),
    figureColumn("Direct waiting", "directNanos"),
    figureColumn("Indirect waiting", "indirectNanos"),
    figureColumn("On the critical path", "onPathNanos"),
    figureColumn("Own work", "ownNanos"),
  ],
  report.roots,
);
