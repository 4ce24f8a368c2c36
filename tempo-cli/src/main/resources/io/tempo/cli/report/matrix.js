// Draws blocks of traffic as a matrix, and finds the cell under the pointer.

const LARGEST_CELL = 84;
const LARGEST_MATRIX = 448;
const SCALE_HEIGHT = 28;
const TALLEST_COLUMN_NAMES = 300;

/** Even one empty message gets a visible colour, so that rare traffic can be told from none. */
const trafficColour = (share) => `rgb(${COMPUTING_RGB.join(" ")} / ${0.2 + 0.8 * share})`;

class Matrix {
  constructor(canvas, names) {
    Object.assign(this, { canvas, names, nameWidth: widest(names) });
  }

  /** Returns the row and the column at a pointer's place, or nothing if it is outside the cells. */
  cellAt(event) {
    const { x, y } = pointerIn(this.canvas, event);
    const cell = [y - this.top, x - this.left].map((pixel) => Math.floor(pixel / this.cell));
    return Math.min(...cell) >= 0 && Math.max(...cell) < this.blocks.size ? cell : undefined;
  }

  /** The rows of `from` and the columns of `to` are outlined, unless they are NOBODY. */
  draw(blocks, from, to) {
    this.blocks = blocks;
    this.layOut();
    const side = blocks.size * this.cell;
    const pen = freshPen(this.canvas, this.top + side + SCALE_HEIGHT);
    const mostBytes = Math.max(1, ...blocks.bytes);
    for (let row = 0; row < blocks.size; row++) {
      for (let column = 0; column < blocks.size; column++) this.drawCell(pen, row, column, mostBytes);
    }
    for (let block = 0; block < blocks.size; block += Math.ceil(LINE_HEIGHT / this.cell)) this.drawNames(pen, block);
    this.drawScale(pen, this.top + side + SCALE_HEIGHT / 2 + 2, mostBytes);
    clipTo(pen, this.left - 1, this.top - 1, side + 1, side + 1);
    pen.strokeStyle = COLOURS.ink;
    const edge = (start, block) => start + block * this.cell - 0.5;
    if (from !== NOBODY) pen.strokeRect(edge(this.left, 0), edge(this.top, blocks.rowOf(from)), side, this.cell);
    if (to !== NOBODY) pen.strokeRect(edge(this.left, blocks.columnOf(to)), edge(this.top, 0), this.cell, side);
  }

  layOut() {
    const width = this.canvas.clientWidth;
    this.left = Math.round(Math.min(this.nameWidth + 8, 0.45 * width));
    const room = Math.min(LARGEST_MATRIX, width - this.left - 1);
    this.cell = clamp(Math.floor(room / this.blocks.size), 2, LARGEST_CELL);
    this.upright = this.nameWidth + 6 <= this.cell;
    this.top = this.upright ? 22 : Math.min(this.nameWidth + 8, TALLEST_COLUMN_NAMES);
  }

  drawCell(pen, row, column, mostBytes) {
    const index = row * this.blocks.size + column;
    const [used, bytes] = [this.blocks.counts[index] > 0, this.blocks.bytes[index]];
    const [x, y, size] = [this.left + column * this.cell, this.top + row * this.cell, this.cell - 1];
    fill(pen, used ? trafficColour(bytes / mostBytes) : COLOURS.ground, x, y, size, size);
    if (used && size >= 62) {
      write(pen, formatBytes(bytes), x + size / 2, y + size / 2, { colour: COLOURS.ink, align: "center" });
    }
  }

  drawNames(pen, block) {
    const [sender, receiver] = [this.blocks.senders(block), this.blocks.receivers(block)].map(([at]) => this.names[at]);
    const [middle, height] = [(block + 0.5) * this.cell, this.cell];
    write(pen, sender, this.left - 6, this.top + middle, { align: "right", room: this.left - 6, height });
    isolated(pen, () => {
      pen.translate(this.left + middle, this.top - 6);
      if (this.upright) return write(pen, receiver, 0, -5, { align: "center" });
      pen.rotate(-Math.PI / 2);
      write(pen, receiver, 0, 0, { room: this.top - 6, height });
    });
  }

  drawScale(pen, y, mostBytes) {
    const shades = pen.createLinearGradient(this.left, 0, this.left + 90, 0);
    shades.addColorStop(0, trafficColour(0));
    shades.addColorStop(1, trafficColour(1));
    write(pen, formatBytes(0), this.left - 6, y, { align: "right" });
    fill(pen, shades, this.left, y - 5, 90, 10);
    write(pen, formatBytes(mostBytes), this.left + 96, y);
  }
}
