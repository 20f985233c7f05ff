// Keeps the time charts up to date, and chooses which to ask for while no aggregate is chosen.
const growingCharts = (() => {
  const holder = document.querySelector("#time .items");
  const mostCharted = 4;
  const parts = new Map();  // By title.
  const peaks = new Map();  // For each box, the longest queue that it has had, and the member that had it.
  let latest = [];
  let drawnAt = -Infinity;
  let timer = null;

  function addPart(title) {
    const figure = make("figure", {className: "chart"});
    const caption = add(figure, "figcaption");
    add(caption, "b", {textContent: title});
    const part = {figure, caption: add(caption, "span"), plot: add(figure, "div", {className: "plot"})};
    timeline.listenTo(part.plot, () => part.chart, () => part.span);
    parts.set(title, part);
    holder.append(figure);
    return part;
  }

  function removePart(title) {
    const {chart, figure} = parts.get(title);
    timeline.leave(chart);
    chart.destroy();
    figure.remove();
    parts.delete(title);
  }

  function drawPart({title, caption, numbers}) {
    const part = parts.get(title) ?? addPart(title);
    const key = JSON.stringify([numbers, timeline.range()]);
    if (part.key === key) return;
    Object.assign(part, {key, span: numbers.span});
    part.caption.textContent = caption;
    const {readAt, type, data, options, plugins} = timeCharts.level(numbers, {range: timeline.range()});
    options.devicePixelRatio = devicePixelRatio;
    if (part.chart) {
      timeline.leave(part.chart);
      part.chart.tooltip.setActiveElements([], {x: 0, y: 0});
      Object.assign(part.chart, {data, options}).update();
    } else {
      part.chart = new Chart(add(part.plot, "canvas", {role: "img"}), {type, data, options, plugins});
    }
    part.chart.canvas.ariaLabel = `${title}: ${caption}`;
    timeline.join(part.chart, readAt);
  }

  function draw() {
    clearTimeout(timer);
    timer = null;
    drawnAt = performance.now();
    for (const title of parts.keys()) {
      if (!latest.some(chart => chart.title === title)) removePart(title);
    }
    latest.forEach(drawPart);
  }

  function show({charts, boxes, isSparing}) {
    for (const {name, leader, waiting} of boxes) {
      const peak = waiting ?? 0.5;
      if (leader && !(peaks.get(name)?.peak >= peak)) peaks.set(name, {peak, leader});
    }
    latest = charts;
    timer ??= setTimeout(draw, drawnAt + (isSparing && parts.size > 0 ? 1500 : 400) - performance.now());
  }

  timeline.onRangeChange(draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    drawing.readTheme();
    [...parts.keys()].forEach(removePart);
    draw();
  });

  return {show, wanted: () => [...peaks.values()].sort((a, b) => b.peak - a.peak).slice(0, mostCharted).map(({leader}) => leader)};
})();
