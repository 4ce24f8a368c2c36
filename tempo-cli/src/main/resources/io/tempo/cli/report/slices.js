// Paints what each chare does. Each pixel mixes the colours of the states in proportion to the time and the rows that
// it covers. So even the shortest slice counts, and the cost is one step for each slice and one for each pixel.

/** A state's name is also that of its colour. */
const STATES = { computing: "computing", core: "waiting for a core", waiting: "waiting", sleeping: "sleeping" };
const [COMPUTING_RGB, CORE_RGB, WAITING_RGB, SLEEPING_RGB] = Object.keys(STATES).map((name) => channels(COLOURS[name]));
const NARROWEST_LABEL = 20;
const NARROWEST_SHORTENED_LABEL = 140;

/** The share of each pixel of a line that some spans of time cover. It is the running sum of `steps`. */
class Coverage {
  constructor(width) {
    Object.assign(this, { width, steps: new Float64Array(width + 2), start: time.start, scale: width / time.span });
  }

  step(nanos, sign) {
    const x = clamp((nanos - this.start) * this.scale, 0, this.width);
    const pixel = Math.floor(x);
    this.steps[pixel] += sign * (1 - (x - pixel));
    this.steps[pixel + 1] += sign * (x - pixel);
  }

  add(fromNanos, toNanos, sign) {
    this.step(fromNanos, sign);
    this.step(toNanos, -sign);
  }

  /** Adds a lane's slices, less their parts that lie in the given rows of `coreWaits`. */
  addSlices(slices, lane, [core, endCore] = [0, 0]) {
    const [first, end] = slicesBetween(slices, lane, time.start, time.end);
    for (let row = first; row < end; row++) {
      const from = slices.start[row];
      const to = from + slices.duration[row];
      this.add(from, to, 1);
      while (core < endCore && endOf(coreWaits, core) <= from) core++;
      for (let inside = core; inside < endCore && coreWaits.start[inside] < to; inside++) {
        this.add(Math.max(from, coreWaits.start[inside]), Math.min(to, endOf(coreWaits, inside)), -1);
      }
    }
  }
}

function paintLine({ data, width }, line, firstLane, endLane) {
  const [run, wait, sleep, core] = Array.from({ length: 4 }, () => new Coverage(width));
  for (let lane = firstLane; lane < endLane; lane++) {
    const withoutCore = slicesBetween(coreWaits, lane, time.start, time.end);
    run.addSlices(runs, lane, withoutCore);
    wait.addSlices(waits, lane, withoutCore);
    sleep.addSlices(sleeps, lane, withoutCore);
    core.addSlices(coreWaits, lane);
  }
  for (let x = 0, running = 0, waiting = 0, sleeping = 0, queued = 0; x < width; x++) {
    running += run.steps[x];
    waiting += wait.steps[x];
    sleeping += sleep.steps[x];
    queued += core.steps[x];
    const computing = Math.max(0, running - waiting - sleeping);
    const all = computing + waiting + sleeping + queued;
    const at = 4 * (line * width + x);
    for (let c = 0; c < 3; c++) {
      const busy = computing * COMPUTING_RGB[c] + queued * CORE_RGB[c];
      data[at + c] = (busy + waiting * WAITING_RGB[c] + sleeping * SLEEPING_RGB[c]) / all;
    }
    // The root keeps short runs visible, such as the calls of keyed elements.
    data[at + 3] = 255 * Math.sqrt(all / (endLane - firstLane));
  }
}

function paintSlices(pen) {
  const [firstLane, endLane] = lanesInView();
  if (endLane === firstLane) return;
  const lanesPerLine = Math.ceil(1 / (rows.scale * devicePixelRatio));
  const lines = Math.ceil((endLane - firstLane) / lanesPerLine);
  const image = new ImageData(Math.ceil(time.pixels * devicePixelRatio), lines);
  for (let line = 0, lane = firstLane; line < lines; line++, lane += lanesPerLine) {
    paintLine(image, line, lane, Math.min(endLane, lane + lanesPerLine));
  }
  const picture = Object.assign(element("canvas"), { width: image.width, height: lines });
  picture.getContext("2d").putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, time.offset, rows.toPixel(firstLane), time.pixels, lines * lanesPerLine * rows.scale);
}

function drawRowDetails(pen) {
  if (rows.scale < 5) return;
  const [firstLane, endLane] = lanesInView();
  const gap = rows.scale < LOWEST_NAMED_ROW ? 1 : 3;
  for (let lane = firstLane; lane < endLane; lane++) {
    if (lane > 0) fill(pen, COLOURS.paper, time.offset, Math.round(rows.toPixel(lane) - gap / 2), time.pixels, gap);
    if (rows.scale >= LOWEST_NAMED_ROW + gap) labelWaits(pen, lane);
  }
}

/** Where there is no room for the tag, the operation stands alone. */
function labelWaits(pen, lane) {
  const [first, end] = slicesBetween(waits, lane, time.start, time.end);
  for (let row = first; row < end; row++) {
    const left = time.toPixel(Math.max(time.start, waits.start[row]));
    const room = time.toPixel(Math.min(time.end, endOf(waits, row))) - left - 10;
    if (room < NARROWEST_LABEL) continue;
    const { name, operation } = labelOf(waits, row);
    const fits = (text) => pen.measureText(text).width <= room;
    const text = room >= NARROWEST_SHORTENED_LABEL ? name : [name, operation].find(fits);
    if (text) write(pen, text, left + 5, middleOf(lane), { colour: COLOURS.ink, room });
  }
}

function legendEntry(colour, ...text) {
  const swatch = element("i");
  swatch.style.background = COLOURS[colour];
  return styled("key", "span", swatch, ...text);
}

byId("legend").append(...Object.entries(STATES).map(([state, text]) => legendEntry(state, text)));
timelineLayers.push({
  draw(pen) {
    clipToPlot(pen);
    paintSlices(pen);
    drawRowDetails(pen);
  },
});
