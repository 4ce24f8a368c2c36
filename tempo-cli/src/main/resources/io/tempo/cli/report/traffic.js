// Fills a section on traffic: a matrix to zoom into, inputs for a sender and a receiver, and a table of exact figures.

const MOST_PAIRS_LISTED = 10;
const MATRIX_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

class TrafficSection {
  /** The pairs are sorted by sender and then by receiver. A `party` is what a name stands for. */
  constructor(id, packedPairs, names, party, unit) {
    const section = byId(id);
    Object.assign(this, { names, party, unit, pairs: unpack(packedPairs, ["from", "to", "count", "bytes"]) });
    if (this.pairs.size === 0) {
      section.append(styled("note", "p", "There was no such traffic."));
      return;
    }
    section.append(byId("traffic").content.cloneNode(true));
    this.find = (selector) => section.querySelector(selector);
    this.matrix = new Matrix(this.find("canvas"), names);
    // Each zoom adds a view, and "Back" takes it off again.
    this.views = [new Blocks(this.pairs, names.length)];
    [this.from, this.to] = [".from", ".to"].map((name) => new Picker(this.find(name), names, () => this.showPicked()));
    this.connect(this.find("canvas"));
    drawings.push(() => this.draw());
  }

  get view() {
    return this.views.at(-1);
  }

  connect(canvas) {
    canvas.onpointermove = (event) => {
      const cell = this.matrix.cellAt(event);
      canvas.style.cursor = !cell ? "" : this.view.perBlock > 1 ? "zoom-in" : "pointer";
      showTooltip(event, cell ? this.describe(...cell) : []);
    };
    canvas.onpointerleave = hideTooltip;
    canvas.onclick = (event) => this.matrix.cellAt(event) && this.enter(...this.matrix.cellAt(event));
    canvas.onkeydown = (event) => !isShortcut(event) && this.onKey(event);
    this.find(".back").onclick = () => this.keepViews(this.views.length - 1);
    this.find(".all").onclick = () => this.keepViews(1);
    this.find(".clear").onclick = () => this.pick(NOBODY, NOBODY);
  }

  onKey(event) {
    if (event.key === "-" || event.key === "0") return this.keepViews(event.key === "0" ? 1 : this.views.length - 1);
    if (!(event.key in MATRIX_MOVES) || this.views.length === 1) return;
    event.preventDefault();
    this.views.push(this.views.pop().moved(...MATRIX_MOVES[event.key]));
    this.draw();
  }

  keepViews(count) {
    this.views.length = Math.max(1, count);
    this.draw();
  }

  enter(row, column) {
    const [[from], [to]] = [this.view.senders(row), this.view.receivers(column)];
    if (this.view.perBlock === 1) return this.pick(from, to);
    this.views.push(this.view.around(from, to, this.view.perBlock));
    this.draw();
  }

  pick(from, to) {
    this.from.set(from);
    this.to.set(to);
    this.showPicked();
  }

  showPicked() {
    const [from, to] = [this.from.index, this.to.index];
    const isInSight = this.view.perBlock === 1 && this.view.holds(from, to);
    if (from !== NOBODY && to !== NOBODY && !isInSight) this.views = [this.views[0], this.view.around(from, to, 1)];
    this.draw();
  }

  rangeName([first, last]) {
    return first === last ? this.names[first] : `${this.names[first]} … ${this.names[last]}`;
  }

  describe(row, column) {
    const { view } = this;
    const cell = row * view.size + column;
    return [
      `${this.rangeName(view.senders(row))} → ${this.rangeName(view.receivers(column))}`,
      `${exactBytes(view.bytes[cell])} in ${counted(view.counts[cell], this.unit)}`,
    ];
  }

  draw() {
    const { view, party } = this;
    this.find(".extent").textContent =
      view.perBlock > 1
        ? `Each row and column holds ${counted(view.perBlock, party)}. Click a cell to zoom in.`
        : `Each row and column is one ${party}. Click a cell to pick its pair.`;
    this.find(".zoom").hidden = this.views[0].perBlock === 1;
    this.find(".clear").disabled = this.from.input.value + this.to.input.value === "";
    this.find(".back").disabled = this.find(".all").disabled = this.views.length === 1;
    this.matrix.draw(view, this.from.index, this.to.index);
    this.listPairs();
    hideTooltip();
  }

  listPairs() {
    const [caption, items] = this.chosenPairs();
    const link = (end) => (item) => button(this.names[item[end]], "Pick this pair", () => this.pick(item.from, item.to));
    const figure = (title, key) => ({ title, cell: (item) => formatNumber(item[key]) });
    const columns = [
      nameColumn("From", link("from")),
      nameColumn("To", link("to")),
      figure(`${this.unit[0].toUpperCase()}${this.unit.slice(1)}s`, "count"),
      figure("Bytes", "bytes"),
    ];
    this.find(".caption").textContent = caption;
    new DataTable(this.find("table"), columns, items, { firstRows: MOST_PAIRS_LISTED });
  }

  /** Returns a caption and the pairs to list, by what the reader has picked. */
  chosenPairs() {
    const [from, to] = [this.from.index, this.to.index];
    const unknown = [this.from, this.to].find((picker) => picker.isUnknown);
    if (unknown) return [`No ${this.party} is named "${unknown.input.value}".`, []];
    if (from !== NOBODY && to !== NOBODY) {
      return ["Between these two", from === to ? [this.pair(from, to)] : [this.pair(from, to), this.pair(to, from)]];
    }
    if (from !== NOBODY) return ["The most bytes from this sender", this.heaviest((sender) => sender === from)];
    if (to !== NOBODY) return ["The most bytes to this receiver", this.heaviest((_, receiver) => receiver === to)];
    return ["The most bytes in view", this.heaviest((sender, receiver) => this.view.holds(sender, receiver))];
  }

  pair(from, to) {
    const { pairs } = this;
    const at = firstWhere(0, pairs.size, (pair) => (pairs.from[pair] - from || pairs.to[pair] - to) >= 0);
    const exists = pairs.from[at] === from && pairs.to[at] === to;
    return { from, to, count: exists ? pairs.count[at] : 0, bytes: exists ? pairs.bytes[at] : 0 };
  }

  /** There can be a pair for every send, so only the best so far are kept and sorted. */
  heaviest(isWanted) {
    const { from, to, bytes, size } = this.pairs;
    const best = [];
    for (let pair = 0; pair < size; pair++) {
      if (bytes[pair] <= bytes[best[MOST_PAIRS_LISTED - 1]] || !isWanted(from[pair], to[pair])) continue;
      const place = firstWhere(0, best.length, (at) => bytes[best[at]] < bytes[pair]);
      best.splice(place, 0, pair);
      best.splice(MOST_PAIRS_LISTED);
    }
    return best.map((pair) => this.pair(from[pair], to[pair]));
  }
}

const chareTraffic = new TrafficSection("chare-traffic", report.chareTraffic, chareNames, "chare", "message");
const nodeTraffic = new TrafficSection("node-traffic", report.nodeTraffic, nodeNames, "node", "packet");
