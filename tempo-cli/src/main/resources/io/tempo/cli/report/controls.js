// Handles the pointer, the keys and the buttons of the timeline.

const LEAST_DRAG_PIXELS = 4;

/** The page lists each group's keys with its text. A command's `alias` is a key that is not listed. */
const COMMANDS = {
  "zoom time": [
    { key: "+", alias: "=", id: "time-in", run: () => time.zoom(2) },
    { key: "-", id: "time-out", run: () => time.zoom(1 / 2) },
  ],
  "zoom rows": [
    { key: "]", id: "rows-in", run: () => rows.zoom(2) },
    { key: "[", id: "rows-out", run: () => rows.zoom(1 / 2) },
  ],
  move: [
    { key: "←", alias: "ArrowLeft", run: () => time.pan(-time.pixels / 5) },
    { key: "→", alias: "ArrowRight", run: () => time.pan(time.pixels / 5) },
    { key: "↑", alias: "ArrowUp", run: () => rows.pan(-rows.pixels / 5) },
    { key: "↓", alias: "ArrowDown", run: () => rows.pan(rows.pixels / 5) },
  ],
  "show all": [{ key: "0", id: "reset", run: () => [time, rows].forEach((axis) => axis.showAll()) }],
  messages: [{ key: "m", run: () => toggle("arrows") }],
  "critical path": [{ key: "c", run: () => toggle("path") }],
};

function toggle(id) {
  byId(id).checked = !byId(id).checked;
}

/** Leaves the browser its own shortcuts. Many keyboards need AltGr or Option to type a bracket. */
function isShortcut(event) {
  if (event.getModifierState("AltGraph")) return false;
  return event.ctrlKey || event.metaKey || (event.altKey && !"[]".includes(event.key));
}

function onWheel(event) {
  event.preventDefault();
  const { x, y } = pointerIn(event.target, event);
  const pixelsPerStep = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const zoomBy = (delta) => Math.exp((-delta * pixelsPerStep) / 300);
  // With Shift, most browsers report the wheel as sideways.
  if (event.shiftKey || x < time.offset) rows.zoom(zoomBy(event.deltaY || event.deltaX), y);
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) time.pan(event.deltaX * pixelsPerStep);
  else time.zoom(zoomBy(event.deltaY), x);
  redrawSoon();
}

function connectPointer(canvas) {
  let pressed = null;
  let dragged = null;
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed = dragged = event;
  };
  canvas.onclick = (event) => {
    const movedPixels = Math.hypot(event.clientX - pressed?.clientX, event.clientY - pressed?.clientY);
    if (movedPixels < LEAST_DRAG_PIXELS) hitAt(event)?.click?.();
  };
  canvas.onpointerup = canvas.onpointercancel = () => (dragged = null);
  canvas.onpointerleave = endHover;
  canvas.onpointermove = (event) => {
    if (!dragged) return hover(event);
    time.pan(dragged.clientX - event.clientX);
    rows.pan(dragged.clientY - event.clientY);
    dragged = event;
    redrawSoon();
  };
}

function connectCommands(canvas) {
  const commands = Object.values(COMMANDS).flat();
  const obey = (command, event) => {
    event.preventDefault();
    command.run();
    drawTimeline();
  };
  canvas.onkeydown = (event) => {
    const command = commands.find(({ key, alias }) => event.key === key || event.key === alias);
    if (command && !isShortcut(event)) obey(command, event);
  };
  for (const command of commands.filter(({ id }) => id)) byId(command.id).onclick = (event) => obey(command, event);
  for (const [text, group] of Object.entries(COMMANDS)) {
    byId("keys").append(element("span", ...group.map(({ key }) => element("kbd", key)), ` ${text}`));
  }
}

connectPointer(byId("timeline"));
connectCommands(byId("timeline"));
