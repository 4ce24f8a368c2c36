// Draws boxes and text on a canvas.

const FONT = "12px system-ui, sans-serif";
const LINE_HEIGHT = 12;

const rootStyle = getComputedStyle(document.documentElement);
const COLOURS = Object.fromEntries(
  "ink faint idle line paper ground computing core waiting sleeping link blame indirect"
    .split(" ")
    .map((name) => [name, rootStyle.getPropertyValue(`--${name}`).trim()]),
);
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** Each of these draws a canvas to fit its width. They run when the page is complete, and after each resize. */
const drawings = [];

function pointerIn(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

/** Clears a canvas, and returns a drawing context that works in CSS pixels. */
function freshPen(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  return pen;
}

/** Undoes afterwards whatever `draw` sets on the pen. */
function isolated(pen, draw) {
  pen.save();
  draw();
  pen.restore();
}

function clipTo(pen, x, y, width, height) {
  pen.beginPath();
  pen.rect(x, y, width, height);
  pen.clip();
}

function fill(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

const measuringPen = element("canvas").getContext("2d");

/** Measuring is slow, so of many texts only those with the most letters are measured. */
function widest(texts, font = FONT) {
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
  const candidates = texts.length <= 200 ? texts : texts.filter((text) => text.length === longest).slice(-200);
  measuringPen.font = font;
  return Math.ceil(Math.max(0, ...candidates.map((text) => measuringPen.measureText(text).width)));
}

/** Shortens a text in the middle, since a member's index is at the end of its name. */
function shortened(pen, text, room) {
  if (pen.measureText(text).width <= room) return text;
  const letters = [...text];
  const ends = (kept) => `${letters.slice(0, kept).join("")}…${letters.slice(letters.length - kept).join("")}`;
  const tooMany = firstWhere(0, letters.length >> 1, (kept) => pen.measureText(ends(kept)).width > room);
  return ends(Math.max(0, tooMany - 1));
}

/** Text that is wider than `room` takes two lines if `height` allows, and is shortened if that is not enough. */
function write(pen, text, x, y, { colour = COLOURS.faint, align = "left", room = Infinity, height = 0 } = {}) {
  pen.fillStyle = colour;
  pen.textAlign = align;
  if (height < 2 * LINE_HEIGHT || pen.measureText(text).width <= room) {
    return pen.fillText(shortened(pen, text, room), x, y);
  }
  const letters = [...text];
  const head = (count) => letters.slice(0, count).join("");
  const cut = firstWhere(1, letters.length, (count) => pen.measureText(head(count)).width > room) - 1;
  pen.fillText(head(cut), x, y - LINE_HEIGHT / 2);
  pen.fillText(shortened(pen, letters.slice(cut).join(""), room), x, y + LINE_HEIGHT / 2);
}
