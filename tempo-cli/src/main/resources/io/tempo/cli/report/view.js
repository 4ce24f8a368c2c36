// Which part of the timeline is in view, and where on the canvas it lies.

/** The visible part of a range from 0 to `total`. It is drawn on `pixels` pixels, starting at `offset`. */
class Axis {
  constructor(total, narrowest, offset) {
    this.total = Math.max(total, 1);
    this.narrowest = Math.min(narrowest, this.total);
    this.offset = offset;
    this.pixels = 1;
    this.showAll();
  }

  get end() {
    return this.start + this.span;
  }

  get scale() {
    return this.pixels / this.span;
  }

  toPixel(value) {
    return this.offset + (value - this.start) * this.scale;
  }

  toValue(pixel) {
    return this.start + (pixel - this.offset) / this.scale;
  }

  /**
   * Shows `span` of the range, with `value` at `fraction` of the way across, or as near to that as the range allows.
   */
  show(value, fraction, span) {
    this.span = clamp(span, this.narrowest, this.total);
    this.start = clamp(value - fraction * this.span, 0, this.total - this.span);
  }

  showAll() {
    this.show(0, 0, this.total);
  }

  zoom(factor, fixedPixel = this.offset + this.pixels / 2) {
    this.show(this.toValue(fixedPixel), (fixedPixel - this.offset) / this.pixels, this.span / factor);
  }

  pan(pixels) {
    this.show(this.start + pixels / this.scale, 0, this.span);
  }
}

const RULER = 24;
// The strips of the job's events and of the critical path lie between the ruler and the rows.
const EVENT_STRIP = report.events.list.length > 0 ? 18 : 0;
const PATH_TOP = RULER + EVENT_STRIP;
const PLOT_TOP = PATH_TOP + 18;
const TALLEST_ROW = 26;
const LOWEST_NAMED_ROW = 12;
const PLOT_HEIGHT = clamp(lanes.size * TALLEST_ROW, TALLEST_ROW, 520);
const PLOT_BOTTOM = PLOT_TOP + PLOT_HEIGHT;

/** The names take the canvas's width up to `time.offset`. */
const time = new Axis(report.endNanos, 20, 0);
const rows = new Axis(lanes.size, PLOT_HEIGHT / TALLEST_ROW, PLOT_TOP);
rows.pixels = PLOT_HEIGHT;

const lanesInView = () => [Math.floor(rows.start), Math.min(lanes.size, Math.ceil(rows.end))];
const middleOf = (lane) => rows.toPixel(lane + 0.5);
const clipToRows = (pen) => clipTo(pen, 0, PLOT_TOP, time.offset + time.pixels, PLOT_HEIGHT);
const clipToPlot = (pen) => clipTo(pen, time.offset, PLOT_TOP, time.pixels, PLOT_HEIGHT);
const inPlot = ({ x, y }) => x >= time.offset && y >= PLOT_TOP;

/** Returns the lane at a height on the canvas, or NOBODY. */
function laneAt(y) {
  const lane = Math.floor(rows.toValue(y));
  return y >= PLOT_TOP && lane < lanes.size ? lane : NOBODY;
}

/**
 * Returns the ends of a line between two times and two heights. When zoomed far in, an end can lie billions of pixels
 * away. A canvas does not draw such a line, so it is cut a little outside the view.
 */
function lineBetween(fromNanos, y0, toNanos, y1) {
  const [x0, x1] = [time.toPixel(fromNanos), time.toPixel(toNanos)];
  const cut = (x, y) => {
    const near = clamp(x, time.offset - 50, time.offset + time.pixels + 50);
    return { x: near, y: near === x || x0 === x1 ? y : y0 + ((y1 - y0) * (near - x0)) / (x1 - x0) };
  };
  return [cut(x0, y0), cut(x1, y1)];
}
