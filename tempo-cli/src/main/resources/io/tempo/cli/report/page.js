// Fills in the facts about the job, and draws the canvases once all other scripts have added their parts.

document.title = `${report.title} · Tempo report`;
byId("facts").textContent = [
  report.title,
  formatNanos(report.endNanos) + (report.simulated ? " of simulated time" : ""),
  counted(report.nodes.length, "node"),
  counted(report.chares.length, "chare"),
  counted(sends.size, "send"),
  counted(waits.size, "wait"),
].join(" · ");

const drawAll = () => drawings.forEach((draw) => draw());
drawAll();
addEventListener("resize", drawAll);
