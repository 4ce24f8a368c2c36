// Formats text and numbers for the document and for canvases. Names come from users, so nothing here parses markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const rootStyle = getComputedStyle(document.documentElement);
const COLOURS = Object.fromEntries(
  ["ink", "faint", "line", "paper", "ground", "computing", "waiting", "sleeping", "blame"].map((name) => [
    name,
    rootStyle.getPropertyValue(`--${name}`).trim(),
  ]),
);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const formatNumber = (value, digits = 0) =>
  value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const counted = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Shows three significant digits, or more if they are needed to tell apart two values that differ by `step`. */
function withUnit(value, base, units, step) {
  if (value === 0) return "0";
  if (value < 0) return `−${withUnit(-value, base, units, step)}`;
  let unit = 0;
  while (unit < units.length - 1 && value / base ** unit >= base - 0.5) unit++;
  const scaled = value / base ** unit;
  const usual = unit === 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
  const digits = step ? clamp(Math.ceil(-Math.log10(step / base ** unit) - 1e-9), 0, 3 * unit) : usual;
  return `${formatNumber(scaled, digits)} ${units[unit]}`;
}

const formatNanos = (nanos, step) => withUnit(nanos, 1000, ["ns", "µs", "ms", "s"], step);
const formatBytes = (bytes) => withUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map((line) => element("div", line)));
  const beside = (pointer, size, room) =>
    pointer + 14 + size < room ? pointer + 14 : Math.max(0, pointer - 14 - size);
  tooltip.style.left = "0";
  tooltip.style.left = `${beside(event.clientX, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${beside(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
}

const hideTooltip = () => (byId("tooltip").hidden = true);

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
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

function fill(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/** Text that is too wide is shortened in the middle, since a member's index is at the end of its name. */
function write(pen, text, x, y, { colour = COLOURS.faint, align = "left", room = Infinity } = {}) {
  let shown = text;
  if (pen.measureText(text).width > room) {
    const letters = [...text];
    let kept = Math.min(letters.length >> 1, Math.floor(room / 8));
    do shown = `${letters.slice(0, kept).join("")}…${letters.slice(letters.length - kept).join("")}`;
    while (kept-- > 0 && pen.measureText(shown).width > room);
  }
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(shown, x, y);
}
