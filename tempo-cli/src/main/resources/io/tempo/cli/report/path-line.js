// Draws the critical path as a line through the rows.

/** If the path changes rows more often than once in this many pixels, its line is simplified. */
const PIXELS_PER_STRETCH = 6;

/** Returns the path in view as stretches, each with a span of time, and the lanes at its start and at its end. */
function exactStretches() {
  const stretches = [];
  // The segments just outside the view give the lines that enter and leave it.
  forEachSegment(time.start - 1, time.end + 1, (segment) => {
    const [lane, last] = [path.lane[segment], stretches.at(-1)];
    const fromLane = PATH_KINDS[path.kind[segment]].crossesRows && segment > 0 ? path.lane[segment - 1] : lane;
    if (last?.fromLane === lane && last.lane === lane) last.end = endOf(path, segment);
    else stretches.push({ start: path.start[segment], end: endOf(path, segment), fromLane, lane });
  });
  return stretches;
}

/** Gives each few pixels to the lane on which the path spends most of their time. */
function simplifiedStretches() {
  const stretches = [];
  for (let x = time.offset; x < time.offset + time.pixels; x += PIXELS_PER_STRETCH) {
    const [start, end] = [time.toValue(x), time.toValue(x + PIXELS_PER_STRETCH)];
    const sums = new Map();
    let lane = NOBODY;
    forEachSegment(start, end, (segment, nanos) => {
      const own = path.lane[segment];
      sums.set(own, (sums.get(own) ?? 0) + nanos);
      if (lane === NOBODY || sums.get(own) > sums.get(lane)) lane = own;
    });
    if (lane !== NOBODY) stretches.push({ start, end, fromLane: lane, lane });
  }
  return stretches;
}

/** Where the path is on a row above or below the view, a dotted line runs along that edge. */
function drawPathLine(pen) {
  if (!showsPath()) return;
  const exact = exactStretches();
  const stretches = exact.length * PIXELS_PER_STRETCH <= time.pixels ? exact : simplifiedStretches();
  const heightOf = (lane) => clamp(middleOf(lane), PLOT_TOP + 2, PLOT_BOTTOM - 2);
  const [onRows, betweenRows, slanted, outside] = Array.from({ length: 4 }, () => new Path2D());
  const add = (lines, [from, to]) => {
    lines.moveTo(from.x, from.y);
    lines.lineTo(to.x, to.y);
  };
  const [firstLane, endLane] = lanesInView();
  stretches.forEach(({ start, end, fromLane, lane }, at) => {
    const [before, from, to] = [stretches[at - 1]?.lane ?? fromLane, fromLane, lane].map(heightOf);
    if (before !== from) add(betweenRows, lineBetween(start, before, start, from));
    // A change of rows that takes much time, as a slow message does, must not fade with the many quick ones.
    const crossing = (end - start) * time.scale >= PIXELS_PER_STRETCH ? slanted : betweenRows;
    const lines = from !== to ? crossing : lane >= firstLane && lane < endLane ? onRows : outside;
    add(lines, lineBetween(start, from, end, to));
  });

  clipToPlot(pen);
  const stroke = (lines, colour, lineWidth) => Object.assign(pen, { strokeStyle: colour, lineWidth }).stroke(lines);
  const isCrowded = exact.length * 20 > time.pixels;
  stroke(betweenRows, COLOURS.blame + (isCrowded ? "60" : ""), isCrowded ? 1 : 2);
  stroke(slanted, COLOURS.blame, isCrowded ? 1.5 : 2);
  stroke(onRows, COLOURS.paper, 5);
  pen.lineCap = "round";
  stroke(onRows, COLOURS.blame, 3);
  pen.setLineDash([0, 6]);
  stroke(outside, COLOURS.blame, 3);
}

timelineLayers.push({ draw: drawPathLine });
