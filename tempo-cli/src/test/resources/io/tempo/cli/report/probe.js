// Uses the page as a reader would, and writes what it sees into the document, one fact a line.

{
  const canvas = byId("timeline");
  const facts = [];
  const at = (lane, nanos) => {
    const box = canvas.getBoundingClientRect();
    return { clientX: box.left + time.toPixel(nanos), clientY: box.top + rows.toPixel(lane + 0.5) };
  };
  const hover = (lane, nanos) => {
    canvas.dispatchEvent(new PointerEvent("pointermove", at(lane, nanos)));
    return [...byId("tooltip").children]
      .slice(1)
      .map((line) => line.textContent)
      .join("|");
  };
  const stateAt = (lane, nanos) => {
    const [x, y] = [time.toPixel(nanos), rows.toPixel(lane + 0.5)];
    const pixel = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
    return STATES.find((state) => channels(COLOURS[state]).join() === pixel.slice(0, 3).join()) ?? "other";
  };
  const firstRow = (id) => [...byId(id).rows[0].cells].map((cell) => cell.textContent).join("|");

  facts.push(`headline=${byId("headline").textContent}`);
  facts.push(`warning=${byId("dropped").hidden ? "" : byId("dropped").textContent}`);
  facts.push(`straggler=${firstRow("stragglers")}`, `node=${firstRow("nodes")}`);
  facts.push(`painted=${[stateAt(2, 5e6), stateAt(3, 7.5e6), stateAt(2, 2.5e6), stateAt(2, 9.4e6)]}`);
  facts.push(`computing=${hover(2, 5e6)}`, `sending=${hover(2, 8.4e6)}`, `waiting=${hover(3, 5e6)}`);
  facts.push(`elements=${document.querySelectorAll("img, b b").length}`);

  const picture = canvas.toDataURL();
  facts.push(`whole=${byId("in-view").textContent}`);
  byId("time-in").click();
  facts.push(`zoomed=${byId("in-view").textContent}`, `repainted=${canvas.toDataURL() !== picture}`);
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  facts.push(`panned=${byId("in-view").textContent}`);
  canvas.dispatchEvent(new WheelEvent("wheel", { ...at(2, 5e6), deltaY: -300 }));
  facts.push(`wheelZoomed=${time.span < 2.5e6}`);

  document.body.dataset.facts = encodeURIComponent(facts.join("\n"));
}
