// Shows lines of text beside the pointer. The first line is the title.

const TOOLTIP_GAP = 14;

function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map((line) => element("div", line)));
  const beside = (pointer, size, room) =>
    pointer + TOOLTIP_GAP + size < room ? pointer + TOOLTIP_GAP : Math.max(0, pointer - TOOLTIP_GAP - size);
  const { clientWidth, clientHeight } = document.documentElement;
  // At the left edge it has its full width, which is the width to measure.
  tooltip.style.left = "0";
  tooltip.style.left = `${beside(event.clientX, tooltip.offsetWidth, clientWidth)}px`;
  tooltip.style.top = `${beside(event.clientY, tooltip.offsetHeight, clientHeight)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
