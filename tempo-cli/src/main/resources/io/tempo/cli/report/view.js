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

const NODE_COLUMN = 72;
const GUTTER = 190;
const RULER = 24;
const TALLEST_ROW = 26;
const PLOT_HEIGHT = clamp(lanes.size * TALLEST_ROW, TALLEST_ROW, 520);

const time = new Axis(report.endNanos, 20, GUTTER);
const rows = new Axis(lanes.size, PLOT_HEIGHT / TALLEST_ROW, RULER);
rows.pixels = PLOT_HEIGHT;

const lanesInView = () => [Math.floor(rows.start), Math.min(lanes.size, Math.ceil(rows.end))];
