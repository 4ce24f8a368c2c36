// Says what the trace lacks, and shades the timeline from the first dropped event on.

function shadeIncompletePart(pen) {
  if (report.wholeNanos >= Math.min(report.endNanos, time.end)) return;
  const left = Math.max(time.offset, time.toPixel(report.wholeNanos));
  const room = time.offset + time.pixels - left;
  fill(pen, `${COLOURS.line}e0`, left, PLOT_TOP, room, PLOT_HEIGHT);
  fill(pen, COLOURS.blame, left, PLOT_TOP, 2, PLOT_HEIGHT);
  write(pen, "Events were dropped from here on", left + 8, PLOT_TOP + 13, { colour: COLOURS.blame, room: room - 10 });
}

function droppedNote() {
  if (report.dropped === 0) return "";
  const consequence =
    report.wholeNanos < report.endNanos
      ? `The figures cover only the first ${formatNanos(report.wholeNanos)}, and the rest of the timeline is shaded.`
      : "A missing wait looks like computing, so the figures may mislead.";
  return `This trace is incomplete: it dropped ${counted(report.dropped, "event")}. ${consequence}`;
}

byId("dropped").textContent = `${droppedNote()} ${report.lossNote}`.trim();
byId("dropped").hidden = byId("dropped").textContent === "";
timelineLayers.push({ draw: shadeIncompletePart });
