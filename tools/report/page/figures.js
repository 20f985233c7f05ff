// Draws each chart when it comes into view, and again when a control changes what it shows.
(() => {
  const differences = make("input", {type: "checkbox", id: "differences", autocomplete: "off"});
  const first = make("input", {type: "checkbox", id: "first", autocomplete: "off"});
  const parts = new Map();  // Of each figure that has been drawn.
  const isNear = figure => {
    const {top, bottom, height} = figure.getBoundingClientRect();
    return height > 0 && bottom > -400 && top < innerHeight + 400;
  };

  function prepare(figure) {
    const numbers = JSON.parse(figure.dataset.chart);
    const caption = figure.querySelector("figcaption span");
    const part = {numbers, caption, written: caption.textContent, plot: figure.querySelector(".plot")};
    // Its legend may take a row for each line.
    if (numbers.lines?.length > 1) part.plot.style.setProperty("--legend", `${1.3 * numbers.lines.length}rem`);
    if (numbers.kind === "level") timeline.listenTo(part.plot, () => part.chart, () => numbers.span);
    if (numbers.others?.length) {
      part.choice = make("select", {ariaLabel: "Figure", autocomplete: "off", onchange: () => redraw([figure])});
      for (const {figure: text} of [numbers, ...numbers.others]) add(part.choice, "option", {text});
      caption.before(part.choice);
    }
    parts.set(figure, part);
    return part;
  }

  function draw(figure) {
    watcher.unobserve(figure);
    const part = parts.get(figure) ?? prepare(figure);
    if (part.chart) return;
    const view = {differences: differences.checked && !figure.closest("#answer"), figure: part.choice?.value,
                  first: first.checked, range: timeline.range()};
    const {caption, readAt, ...configuration} = configurations[part.numbers.kind](part.numbers, view);
    part.caption.textContent = caption ?? part.written;
    const ariaLabel = `${figure.querySelector("b").textContent}: ${part.caption.textContent}`;
    part.chart = new Chart(add(part.plot, "canvas", {role: "img", ariaLabel}), configuration);
    if (readAt) timeline.join(part.chart, readAt);
  }

  // Those far from the view wait until they come into it.
  function redraw(some = [...parts.keys()]) {
    for (const figure of some) {
      const part = parts.get(figure);
      if (!part.chart) continue;
      timeline.leave(part.chart);
      part.chart.destroy();
      part.chart = null;
      part.plot.replaceChildren();
      isNear(figure) ? draw(figure) : watcher.observe(figure);
    }
  }

  const ofKind = kind => [...parts.keys()].filter(figure => parts.get(figure).numbers.kind === kind);
  const watcher = new IntersectionObserver(
    entries => entries.filter(entry => entry.isIntersecting).forEach(entry => draw(entry.target)), {rootMargin: "400px"});
  for (const figure of all("figure.chart")) {
    add(figure, "div", {className: "plot"});
    watcher.observe(figure);
  }

  function addSwitch(section, box, text, kind) {
    const label = make("label", {className: "switch"});
    label.append(box, ` ${text}`);
    section.querySelector(".note").after(label);
    box.addEventListener("change", () => redraw(ofKind(kind)));
  }

  const curves = document.getElementById("scenarios");
  if (curves) addSwitch(curves, differences, "Show each as its paired difference from the first scenario", "curve");
  const time = document.getElementById("time");
  const whole = make("button", {type: "button", id: "whole", textContent: "Show the whole run", hidden: true, onclick: timeline.reset});
  document.querySelector(".controls").append(whole);
  if (time?.querySelector(`[data-chart*='"replicated":']`)) addSwitch(time, first, "Show the first replication, and not the mean of all", "level");
  time?.querySelector(".note").after(make("p", {
    className: "note hint",
    textContent: "Drag across a chart to zoom them all, and double-click to go back. On a chart that has the focus, " +
                 "← and → move the cursor, + and − zoom, and 0 goes back.",
  }));
  timeline.onRangeChange(() => {
    whole.hidden = !timeline.range();
    redraw(ofKind("level"));
  });

  function followTheme() {
    drawing.readTheme();
    redraw();
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
  function setPrinting(printing) {
    document.documentElement.classList.toggle("printing", printing);
    if (matchMedia("(prefers-color-scheme: dark)").matches) followTheme();
    if (printing) all("figure.chart").filter(figure => !figure.closest("[hidden]")).forEach(draw);
  }
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
})();
