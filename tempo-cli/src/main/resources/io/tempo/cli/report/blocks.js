// Sums the traffic in one square part of a matrix, whose rows are senders and whose columns are receivers.

const MOST_BLOCKS = 32;
const CLOSEST_SPAN = 16;

/** A view of `span` senders and as many receivers. If they are too many to draw, neighbours share a block. */
class Blocks {
  constructor(pairs, parties, firstFrom = 0, firstTo = 0, span = parties) {
    Object.assign(this, { pairs, parties, span: Math.min(span, parties) });
    [this.firstFrom, this.firstTo] = [firstFrom, firstTo].map((first) => clamp(first, 0, parties - this.span));
    this.perBlock = Math.max(1, Math.ceil(this.span / MOST_BLOCKS));
    this.size = Math.ceil(this.span / this.perBlock);
    this.counts = new Float64Array(this.size ** 2);
    this.bytes = new Float64Array(this.size ** 2);
    for (let pair = 0; pair < pairs.size; pair++) {
      if (!this.holds(pairs.from[pair], pairs.to[pair])) continue;
      const cell = this.rowOf(pairs.from[pair]) * this.size + this.columnOf(pairs.to[pair]);
      this.counts[cell] += pairs.count[pair];
      this.bytes[cell] += pairs.bytes[pair];
    }
  }

  holds(from, to) {
    const { firstFrom, firstTo, span } = this;
    return from >= firstFrom && from < firstFrom + span && to >= firstTo && to < firstTo + span;
  }

  rowOf(from) {
    return Math.floor((from - this.firstFrom) / this.perBlock);
  }

  columnOf(to) {
    return Math.floor((to - this.firstTo) / this.perBlock);
  }

  /** Returns the first and the last sender of a row. */
  senders(row) {
    return this.range(this.firstFrom, row);
  }

  receivers(column) {
    return this.range(this.firstTo, column);
  }

  range(first, block) {
    return [first + block * this.perBlock, first + Math.min(this.span, (block + 1) * this.perBlock) - 1];
  }

  /** Returns a closer view that has `width` senders and receivers, from the given ones on, in its middle. */
  around(from, to, width) {
    const margin = Math.max(0, CLOSEST_SPAN - width) >> 1;
    return new Blocks(this.pairs, this.parties, from - margin, to - margin, Math.max(width, CLOSEST_SPAN));
  }

  moved(down, right) {
    const step = Math.ceil(this.span / 4);
    return new Blocks(this.pairs, this.parties, this.firstFrom + down * step, this.firstTo + right * step, this.span);
  }
}
