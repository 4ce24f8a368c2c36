// Paints computing, waiting and sleeping. Each pixel mixes the three colours in proportion to the time and the rows
// that it covers. So even the shortest slice counts, and the cost is one step for each slice and one for each pixel.

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const [COMPUTING_RGB, WAITING_RGB, SLEEPING_RGB] = ["computing", "waiting", "sleeping"].map((state) =>
  channels(COLOURS[state]),
);

/** Adds a lane's slices to `steps`. The running sum of `steps` is the share of each pixel that the slices cover. */
function addCoverage(steps, slices, lane) {
  const width = steps.length - 2;
  const scale = width / time.span;
  const step = (nanos, sign) => {
    const x = clamp((nanos - time.start) * scale, 0, width);
    const pixel = Math.floor(x);
    steps[pixel] += sign * (1 - (x - pixel));
    steps[pixel + 1] += sign * (x - pixel);
  };
  const [first, end] = slicesBetween(slices, lane, time.start, time.end);
  for (let row = first; row < end; row++) {
    step(slices.start[row], 1);
    step(slices.start[row] + slices.duration[row], -1);
  }
}

function paintLine(image, line, firstLane, endLane) {
  const [runSteps, waitSteps, sleepSteps] = [runs, waits, sleeps].map((slices) => {
    const steps = new Float64Array(image.width + 2);
    for (let lane = firstLane; lane < endLane; lane++) addCoverage(steps, slices, lane);
    return steps;
  });
  const { data, width } = image;
  for (let x = 0, running = 0, waiting = 0, sleeping = 0; x < width; x++) {
    running += runSteps[x];
    waiting += waitSteps[x];
    sleeping += sleepSteps[x];
    const computing = Math.max(0, running - waiting - sleeping);
    const all = computing + waiting + sleeping;
    const at = 4 * (line * width + x);
    for (let c = 0; c < 3; c++) {
      data[at + c] = (computing * COMPUTING_RGB[c] + waiting * WAITING_RGB[c] + sleeping * SLEEPING_RGB[c]) / all;
    }
    data[at + 3] = (255 * all) / (endLane - firstLane);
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
  pen.drawImage(picture, GUTTER, rows.toPixel(firstLane), time.pixels, lines * lanesPerLine * rows.scale);
}
