// Fills a table that sorts by any column of figures, and shows its later rows on request.

const FIRST_ROWS = 8;
const FIRST_PARTS = 4;
const MORE_ROWS = 100;

/** Makes a stacked bar. Each part is a pair of a colour's name and a share of the full width. */
function meter(parts) {
  const bar = styled("meter", "div");
  for (const [colour, share] of parts) {
    Object.assign(bar.appendChild(element("span")).style, { width: `${100 * share}%`, background: COLOURS[colour] });
  }
  return bar;
}

const nameColumn = (title, cell) => ({ title, cell, className: "name" });
const meterColumn = (parts) => ({ title: "", cell: (item) => meter(parts(item)) });
const figureColumn = (title, key, format = formatNanos) => ({ title, key, cell: (item) => format(item[key]) });
const largest = (items, size) => items.reduce((most, item) => Math.max(most, size(item)), 1);

/**
 * A column has a `title`, a function `cell` that gives an item's text or element, and perhaps the `key` of the figure
 * to sort by. An item may have `parts`, which are listed below it. One that `staysLast` does so in every order.
 */
class DataTable {
  constructor(table, columns, items, { sortKey, firstRows = FIRST_ROWS } = {}) {
    Object.assign(this, { table, columns, items, sortKey, shown: new Map([[items, firstRows]]) });
    this.headers = columns.map((column) => this.header(column));
    this.body = element("tbody");
    table.replaceChildren(element("thead", element("tr", ...this.headers)), this.body);
    this.fill();
  }

  header({ title, key, className = "" }) {
    const sort = () => {
      this.sortKey = this.sortKey === key ? undefined : key;
      this.fill();
    };
    return styled(className, "th", key ? button(title, "Sort by this column", sort) : title);
  }

  fill() {
    this.columns.forEach(({ key }, at) => {
      this.headers[at].ariaSort = key && key === this.sortKey ? "descending" : null;
    });
    this.body.replaceChildren(...(this.items.length ? this.rows(this.items, "") : [this.wideRow("", "None")]));
  }

  rows(items, className) {
    const key = this.sortKey;
    const sorted = key ? items.toSorted((a, b) => !!a.staysLast - !!b.staysLast || b[key] - a[key]) : items;
    const limit = this.shown.get(items) ?? FIRST_PARTS;
    // The button takes a row too, so it never stands for a single item.
    const hidden = sorted.length > limit + 1 ? sorted.slice(limit).filter((item) => !item.staysLast).length : 0;
    const rowsOf = (item) => [
      styled(className, "tr", ...this.columns.map((column) => styled(column.className ?? "", "td", column.cell(item)))),
      ...(item.parts ? this.rows(item.parts, "part") : []),
    ];
    if (hidden === 0) return sorted.flatMap(rowsOf);
    const more = button(`${formatNumber(hidden)} more`, "Show more rows", () => {
      this.shown.set(items, limit + MORE_ROWS);
      this.fill();
    });
    return [
      ...sorted.slice(0, limit).flatMap(rowsOf),
      this.wideRow(className, more),
      ...sorted.slice(limit + hidden).flatMap(rowsOf),
    ];
  }

  wideRow(className, content) {
    return styled(className, "tr", Object.assign(styled("name", "td", content), { colSpan: this.columns.length }));
  }
}
