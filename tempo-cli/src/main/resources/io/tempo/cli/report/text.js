// Formats text and numbers, and makes elements. Names come from users, so no script of the page parses markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The first index from which on the test holds, or `end` if it holds for none. */
function firstWhere(first, end, holds) {
  while (first < end) {
    const middle = (first + end) >>> 1;
    if (holds(middle)) end = middle;
    else first = middle + 1;
  }
  return first;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const styled = (className, tag, ...children) => Object.assign(element(tag, ...children), { className });
const button = (text, title, onclick) => Object.assign(element("button", text), { title, onclick });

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
const exactBytes = (bytes) => counted(bytes, "byte") + (bytes >= 1024 ? ` (${formatBytes(bytes)})` : "");
