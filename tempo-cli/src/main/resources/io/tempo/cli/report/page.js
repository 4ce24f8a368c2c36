// Fills in the headline and the tables, and starts the drawing.

const STATES = ["computing", "waiting", "sleeping"];

function fillHeader() {
  document.title = `${report.title} · Tempo report`;
  byId("headline").textContent = report.headline;
  byId("facts").textContent = [
    report.title,
    formatNanos(report.endNanos) + (report.simulated ? " of simulated time" : ""),
    counted(report.nodes.length, "node"),
    counted(report.chares.length, "chare"),
    counted(sends.size, "send"),
    counted(waits.size, "wait"),
  ].join(" · ");
  if (report.dropped > 0) {
    const consequence =
      report.wholeNanos < report.endNanos
        ? `The figures cover only the first ${formatNanos(report.wholeNanos)}, and the rest of the timeline is shaded.`
        : "A missing wait looks like computing, so the figures may mislead.";
    byId("dropped").textContent =
      `This trace is incomplete: it dropped ${counted(report.dropped, "event")}. ${consequence}`;
    }
  if (report.lossNote) byId("dropped").append(" ", report.lossNote);
  byId("dropped").hidden = report.dropped === 0 && !report.lossNote;
}

const tableRow = (...cells) => element("tr", ...cells.map((cell) => element("td", cell)));

/** Makes a stacked bar. Each part is a pair of a style and a share of the full width. */
function meter(parts) {
  const bar = Object.assign(element("div"), { className: "meter" });
  for (const [className, share] of parts) {
    bar.appendChild(Object.assign(element("span"), { className })).style.width = `${100 * share}%`;
  }
  return bar;
}

function linkToTimeline({ chare, name }) {
  if (!lanes.chare.includes(chare)) return name;
  return Object.assign(element("button", name), {
    title: `Show ${name} in the timeline`,
    onclick: () => showChare(chare),
  });
}

function fillStragglers() {
  for (const straggler of report.stragglers) {
    const { delayNanos, causedNanos, waitedNanos, computingNanos } = straggler;
    const bar = meter([["blame", Math.max(0, delayNanos) / Math.max(1, report.stragglers[0].delayNanos)]]);
    const figures = [delayNanos, causedNanos, waitedNanos, computingNanos].map((nanos) => formatNanos(nanos));
    byId("stragglers").append(tableRow(linkToTimeline(straggler), bar, ...figures));
  }
  if (report.stragglers.length === 0) byId("stragglers").append(tableRow("None"));
}

function fillNodes() {
  const longest = report.nodes.reduce((most, load) => Math.max(most, load.computing + load.waiting + load.sleeping), 1);
  report.nodes.forEach((load, node) => {
    const bar = meter(STATES.map((state) => [state, load[state] / longest]));
    const figures = STATES.map((state) => formatNanos(load[state]));
    byId("nodes").append(tableRow(`node ${node}`, formatNumber(load.chares), bar, ...figures));
  });
}

const nodeNames = report.nodes.map((_, node) => `node ${node}`);
const matrices = [
  new Matrix("chare-matrix", report.chareTraffic, report.chares, { party: "chare", unit: "message" }),
  new Matrix("node-matrix", report.nodeTraffic, nodeNames, { party: "node", unit: "packet" }),
];

let drawnWidth = 0;

function drawToFit() {
  const width = byId("timeline").clientWidth;
  if (width === drawnWidth) return;
  drawnWidth = width;
  drawTimeline();
  matrices.forEach((matrix) => matrix.draw());
}

fillHeader();
fillStragglers();
fillNodes();
connectTimeline();
drawToFit();
new ResizeObserver(drawToFit).observe(document.body);
