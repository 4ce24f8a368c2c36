// Tells ReportPage.java what the page shows, and where. It shares one scope with the page's scripts.

const nextFrame = () => new Promise(requestAnimationFrame);
const all = (selector) => [...document.querySelectorAll(selector)];
const errors = [];
addEventListener("error", (event) => errors.push(event.message));

// The first frame after the load draws the page, so the second one begins when the page can be seen.
const opened = new Promise((resolve) => addEventListener("load", resolve))
  .then(nextFrame)
  .then(nextFrame)
  .then(() => Math.round(performance.now()));

const settled = () => nextFrame().then(nextFrame);

/** A browser aims the pointer by what it has drawn last, so a scroll must be drawn before the place is used. */
async function inWindow(part, x, y) {
  const scrolledBefore = scrollY;
  part.scrollIntoView({ block: "nearest" });
  if (scrollY !== scrolledBefore) await settled();
  const box = part.getBoundingClientRect();
  return [Math.round(box.left + x), Math.round(box.top + y)];
}

const middleOfPart = (part) => inWindow(part, part.offsetWidth / 2, part.offsetHeight / 2);

window.probe = {
  settled,
  errors: () => errors,
  count: (selector) => all(selector).length,
  text: (selector) => document.querySelector(selector).textContent,
  texts: (selector) => all(selector).map((found) => found.value ?? found.textContent),
  tooltip: () => all("#tooltip:not([hidden]) div").map((line) => line.textContent),
  rows: (selector) =>
    all(`${selector} tbody tr`).map((row) =>
      [...row.cells].flatMap((cell) => (cell.querySelector(".meter") ? [] : cell.textContent)).join("|"),
    ),

  openingMillis: () => opened,

  redrawMillis(zoom) {
    for (const axis of [time, rows]) axis.show(axis.total / 2, 0.5, axis.total / zoom);
    const start = performance.now();
    drawTimeline();
    return Math.round(performance.now() - start);
  },

  /** Marks chares as a verdict that names many does. */
  markEvery: (every) => showRows([...chareNames.keys()].filter((chare) => chare % every === 0)),

  async widthBecomes(width) {
    while (innerWidth !== width) await nextFrame();
    await settled();
  },

  async textBecomes(selector, start) {
    while (!probe.text(selector).startsWith(start)) await nextFrame();
  },

  onPart: (selector) => middleOfPart(document.querySelector(selector)),

  onButton: (selector, text) => middleOfPart(all(`${selector} button`).find((button) => button.textContent === text)),

  onTimeline: (lane, nanos) => inWindow(all("#timeline")[0], time.toPixel(nanos), rows.toPixel(lane + 0.5)),

  onStrip: (nanos) => inWindow(byId("timeline"), time.toPixel(nanos), STRIP_TOP + STRIP_HEIGHT / 2),

  onEventMarks: (nanos) => inWindow(byId("timeline"), time.toPixel(nanos), MARK_TOP + MARK_SIZE / 2),

  inMatrix(sender, receiver) {
    const { canvas, left, top, cell, blocks } = chareTraffic.matrix;
    const row = blocks.rowOf(chareNames.indexOf(sender));
    const column = blocks.columnOf(chareNames.indexOf(receiver));
    return inWindow(canvas, left + (column + 0.5) * cell, top + (row + 0.5) * cell);
  },

  colour(selector, x, y) {
    const canvas = document.querySelector(selector);
    const box = canvas.getBoundingClientRect();
    const pixel = canvas.getContext("2d").getImageData(x - box.left, y - box.top, 1, 1).data;
    const isColour = (name) => !canvas.hidden && [...channels(COLOURS[name]), 255].join() === pixel.join();
    return Object.keys(COLOURS).find(isColour) ?? "other";
  },

  /** Draws all canvases again, and returns the texts that are written on one of them. */
  written(selector) {
    const pen = document.querySelector(selector).getContext("2d");
    const texts = [];
    pen.fillText = (text) => texts.push(text);
    drawAll();
    delete pen.fillText;
    drawAll();
    return texts;
  },

  /** Names whatever sticks out of the window, its section or its cell, and each canvas that is stretched. */
  clipped() {
    const sticksOut = (part) => part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 1;
    const leavesSection = (part) =>
      part.getBoundingClientRect().right > part.closest("section").getBoundingClientRect().right - 16;
    return [
      ...all("html, header, section, th, td, .traffic > div").filter(sticksOut),
      ...all("section *").filter(leavesSection),
      ...all("canvas:not([hidden])").filter((canvas) => canvas.width !== canvas.clientWidth),
    ].map((part) => part.outerHTML.slice(0, 100));
  },
};
