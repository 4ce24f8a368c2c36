// Draws the traffic matrix, with a row for each sender and a column for each receiver.

const MATRIX_MARGIN = 96;
const LARGEST_CELL = 96;
const LARGEST_MATRIX = 400;

class Matrix {
  constructor(id, traffic, names, { party, unit }) {
    Object.assign(this, { traffic, names, unit, canvas: byId(id) });
    this.bins = Math.ceil(names.length / traffic.partiesPerBin);
    this.mostBytes = Math.max(1, ...traffic.bytes);
    this.canvas.hidden = traffic.counts.every((count) => count === 0);
    const binning = traffic.partiesPerBin > 1 ? ` Each holds ${counted(traffic.partiesPerBin, party)}.` : "";
    byId(`${id}-note`).textContent = this.canvas.hidden ? "There were none." : `Rows send to columns.${binning}`;
    this.canvas.onpointermove = (event) => showTooltip(event, this.describe(pointerIn(this.canvas, event)));
    this.canvas.onpointerleave = hideTooltip;
  }

  firstName(bin) {
    return this.names[bin * this.traffic.partiesPerBin];
  }

  binName(bin) {
    const { partiesPerBin } = this.traffic;
    const last = Math.min(this.names.length, (bin + 1) * partiesPerBin) - 1;
    return last === bin * partiesPerBin ? this.names[last] : `${this.firstName(bin)} … ${this.names[last]}`;
  }

  describe({ x, y }) {
    const [from, to] = [y - this.top, x - MATRIX_MARGIN].map((pixel) => Math.floor(pixel / this.cell));
    if (Math.min(from, to) < 0 || Math.max(from, to) >= this.bins) return [];
    const index = from * this.bins + to;
    return [
      `${this.binName(from)} → ${this.binName(to)}`,
      `${formatBytes(this.traffic.bytes[index])} in ${counted(this.traffic.counts[index], this.unit)}`,
    ];
  }

  draw() {
    if (this.canvas.hidden) return;
    const room = Math.min(LARGEST_MATRIX, this.canvas.clientWidth - MATRIX_MARGIN);
    this.cell = clamp(Math.floor(room / this.bins), 2, LARGEST_CELL);
    this.upright = this.cell >= 64;
    this.top = this.upright ? 24 : MATRIX_MARGIN - 16;
    const side = this.bins * this.cell;
    const pen = freshPen(this.canvas, this.top + side + 4);
    for (let from = 0; from < this.bins; from++) {
      for (let to = 0; to < this.bins; to++) this.drawCell(pen, from, to);
    }
    for (let bin = 0; bin < this.bins; bin += Math.ceil(16 / this.cell)) this.drawName(pen, bin);
    this.drawScale(pen, MATRIX_MARGIN + side + 16, Math.min(side, 120));
  }

  /** Even one empty message gets a visible colour, so that rare traffic can be told from none. */
  colour(share) {
    return `rgb(${COMPUTING_RGB.join(" ")} / ${0.15 + 0.85 * share})`;
  }

  drawCell(pen, from, to) {
    const index = from * this.bins + to;
    const used = this.traffic.counts[index] > 0;
    const share = this.traffic.bytes[index] / this.mostBytes;
    const [x, y] = [MATRIX_MARGIN + to * this.cell, this.top + from * this.cell];
    const size = this.cell - (this.cell >= 10 ? 1 : 0);
    fill(pen, used ? this.colour(share) : COLOURS.ground, x, y, size, size);
    if (used && this.upright) {
      write(pen, formatBytes(this.traffic.bytes[index]), x + size / 2, y + size / 2, {
        colour: COLOURS.ink,
        align: "center",
      });
    }
  }

  drawName(pen, bin) {
    const name = this.firstName(bin);
    const middle = (bin + 0.5) * this.cell;
    write(pen, name, MATRIX_MARGIN - 6, this.top + middle, { align: "right", room: MATRIX_MARGIN - 8 });
    pen.save();
    pen.translate(MATRIX_MARGIN + middle, this.top - 6);
    if (this.upright) {
      write(pen, name, 0, -5, { align: "center", room: this.cell - 6 });
    } else {
      pen.rotate(-Math.PI / 2);
      write(pen, name, 0, 0, { room: this.top - 8 });
    }
    pen.restore();
  }

  drawScale(pen, x, height) {
    const shades = pen.createLinearGradient(0, this.top, 0, this.top + height);
    shades.addColorStop(0, this.colour(1));
    shades.addColorStop(1, this.colour(0));
    fill(pen, shades, x, this.top, 10, height);
    write(pen, formatBytes(this.mostBytes), x + 15, this.top + 6);
    write(pen, formatBytes(0), x + 15, this.top + height - 6);
  }
}
