// Fills in the boxes and arrows that Graphviz has laid out, and moves dots along the arrows.
const graph = (() => {
  const holder = document.getElementById("graph");
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const travelMs = 700;
  const mostDots = 120;
  const queueGap = 8;
  let boxes = [];
  let arrows = [];
  let dots = [];
  let pointedAt = null;
  let paintGapMs = 0;

  function addShape(parent, tag, name, attributes = {}) {
    const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [key, value] of Object.entries({class: name, ...attributes})) shape.setAttribute(key, value);
    return shape;
  }

  // Writing to the picture has it painted again, so only changes are written.
  const setText = (element, text) => element.textContent === text || (element.textContent = text);
  const set = (element, key, value) => element.getAttribute(key) === String(value) || element.setAttribute(key, value);

  function prepareBox(node) {
    const {x, y, width, height} = node.querySelector("path").getBBox();
    const texts = all("text", node);
    for (const text of texts.slice(1, -2)) text.classList.add("kind");
    set(node, "role", "button");
    set(node, "tabindex", 0);
    return {
      node, x, y, width,
      lines: texts.slice(-2),
      load: addShape(node, "rect", "load", {x: x + 8, y: y + height - 6, height: 3.5, width: 0}),
      queue: addShape(node, "path", "queue"),
      flag: addShape(node, "text", "flag", {x: x + width, y: y - 4}),
    };
  }

  function prepareArrow(edge) {
    const path = edge.querySelector("path");
    const label = all("text", edge).at(-1);
    label.classList.add("amount");
    const length = path.getTotalLength();
    const points = Array.from({length: 25}, (_, at) => path.getPointAtLength(length * at / 24));
    return {edge, label, points, signals: null, lastDot: -Infinity};
  }

  function offerToFit(frame) {
    const button = make("button", {type: "button", id: "fit", textContent: "Show all"});
    button.addEventListener("click", () => { button.textContent = holder.classList.toggle("fitted") ? "Enlarge" : "Show all"; });
    holder.classList.remove("fitted");
    frame.after(button);
    new ResizeObserver(() => {
      const overflows = frame.scrollWidth > frame.clientWidth + 1 || frame.scrollHeight > frame.clientHeight + 1;
      button.hidden = !overflows && !holder.classList.contains("fitted");
    }).observe(frame);
  }

  function draw(figure) {
    holder.innerHTML = figure;
    dots = [];
    pointedAt = null;
    const numbered = prefix => all(`g[id^="${prefix}"]`, holder).sort((a, b) => a.id.slice(prefix.length) - b.id.slice(prefix.length));
    boxes = numbered("box").map(prepareBox);
    arrows = numbered("arrow").map(prepareArrow);
    const svg = holder.querySelector("svg");
    if (!svg) return;
    // It shrinks only as far as its words can be read, and then it scrolls.
    for (const side of ["width", "height"]) svg.style.setProperty(`--least-${side}`, `${0.9 * svg.viewBox.baseVal[side]}px`);
    svg.style.setProperty("--most-width", `${1.6 * svg.viewBox.baseVal.width}px`);
    offerToFit(svg.parentNode);
  }

  function showBox({node, x, y, width, lines, load, queue, flag}, box) {
    set(node, "class", `node ${box.mark} ${box.chosen ? "chosen" : ""}`);
    set(node, "data-choose", box.name);
    set(node, "aria-label", [box.name, ...box.lines, box.mark].filter(Boolean).join(", "));
    lines.forEach((line, at) => setText(line, box.lines[at]));
    setText(flag, box.mark.toUpperCase());
    set(load, "width", ((width - 16) * Math.min(Math.max(box.utilization, 0), 1)).toFixed(1));
    const shown = Math.max(0, Math.min(Math.ceil(box.waiting), Math.floor((width - (box.mark ? 70 : 12)) / queueGap)));
    set(queue, "d", Array.from({length: shown}, (_, at) => `M${x + 10 + at * queueGap} ${y}h0`).join(""));
  }

  function moveDots(now) {
    dots = dots.filter(({shape, start}) => now < start + travelMs || shape.remove());
    for (const {shape, points, start} of dots) {
      const place = Math.max(0, now - start) / travelMs * (points.length - 1);
      const [from, to] = points.slice(Math.floor(place));
      set(shape, "cx", from.x + (to.x - from.x) * (place % 1));
      set(shape, "cy", from.y + (to.y - from.y) * (place % 1));
    }
    if (dots.length > 0) setTimeout(() => requestAnimationFrame(moveDots), paintGapMs);
  }

  // A dot stands for all the entities that have passed since the one before it.
  function sendDot(arrow) {
    const start = performance.now();
    if (calm.matches || dots.length >= mostDots || start - arrow.lastDot < travelMs / 6) return;
    arrow.lastDot = start;
    const shape = addShape(holder.querySelector("svg > g"), "circle", "dot", {r: 4.5, cx: arrow.points[0].x, cy: arrow.points[0].y});
    if (dots.push({shape, points: arrow.points, start}) === 1) requestAnimationFrame(moveDots);
  }

  function showArrow(arrow, {signals, entities, label, chosen}) {
    set(arrow.edge, "class", chosen ? "edge chosen" : "edge");
    setText(arrow.label, label);
    if (entities && arrow.signals !== null && signals > arrow.signals) sendDot(arrow);
    arrow.signals = signals;
  }

  // Scrolls the picture, and not the page, to a box that has just been chosen or has got into trouble.
  function pointAt(node) {
    if (!node || node === pointedAt) return;
    pointedAt = node;
    const frame = node.closest(".scroll");
    const [inner, outer] = [node, frame].map(element => element.getBoundingClientRect());
    if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.x - outer.x + (inner.width - outer.width) / 2;
    if (inner.top < outer.top || inner.bottom > outer.bottom) frame.scrollTop += inner.y - outer.y + (inner.height - outer.height) / 2;
  }

  function show(state) {
    paintGapMs = state.isSparing ? 140 : 20;
    if (state.figure) draw(state.figure);
    boxes.forEach((box, at) => showBox(box, state.boxes[at]));
    arrows.forEach((arrow, at) => showArrow(arrow, state.arrows[at]));
    const first = selector => holder.querySelector(selector);
    pointAt(first(".node.chosen") ?? first(".node.failed") ?? first(".node.deadlock") ?? (state.figure && first(".node")));
  }

  holder.addEventListener("keydown", event => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(".node")) return;
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", {bubbles: true}));
  });

  return {show};
})();
