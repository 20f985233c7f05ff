// Draws each chart when it comes into view, shortens long listings, and works the controls.
"use strict";

(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const filter = document.getElementById("filter");
  const scenario = document.getElementById("scenario");
  const differences = Object.assign(document.createElement("input"), {type: "checkbox", id: "differences"});

  function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  function draw(figure) {
    watcher.unobserve(figure);
    const plot = figure.querySelector(".plot");
    if (plot.firstChild) return;
    const numbers = JSON.parse(figure.dataset.chart);
    // Its legend may take a row for each line.
    if (numbers.lines?.length > 1) plot.style.setProperty("--legend", `${1.3 * numbers.lines.length}rem`);
    const canvas = add(plot, "canvas", {role: "img", ariaLabel: figure.textContent});
    new Chart(canvas, configurations[numbers.kind](numbers, differences.checked && !figure.closest("#answer")));
  }

  function erase(figure) {
    const canvas = figure.querySelector("canvas");
    if (!canvas) return;
    Chart.getChart(canvas).destroy();
    canvas.remove();
    watcher.observe(figure);
  }

  const watcher = new IntersectionObserver(
    entries => entries.filter(entry => entry.isIntersecting).forEach(entry => draw(entry.target)), {rootMargin: "400px"});

  // Shows the first few items that pass the filter, and more on request. Gives the function that starts afresh.
  function shorten(listing) {
    const items = [...listing.querySelector(".items").children];
    const names = items.map(item => (item.querySelector("th, b") ?? item).textContent.toLowerCase());
    const few = listing.matches(".lines") ? 4 : listing.matches(".cards") ? 6 : 12;
    const more = add(listing, "button", {type: "button"});
    const none = add(listing, "p", {className: "note", textContent: "No name here matches the filter."});
    listing.append(...all(".left-out", listing));
    listing.classList.add("shortened");
    let limit;
    function show() {
      const wanted = listing.closest("main") ? filter.value.trim().toLowerCase() : "";
      const matches = names.map(name => name.includes(wanted) || name.replace(/\[\d+]/g, "[*]").includes(wanted));
      const count = matches.filter(Boolean).length;
      const shown = count <= 1.5 * limit ? count : limit;
      let seen = 0;
      items.forEach((item, at) => { item.hidden = !matches[at] || ++seen > shown; });
      more.hidden = shown === count;
      more.textContent = `Show more (${shown} of ${count.toLocaleString("en")} are shown)`;
      none.hidden = count > 0;
    }
    more.addEventListener("click", () => {
      limit *= 4;
      show();
    });
    return () => {
      limit = few;
      show();
    };
  }

  for (const figure of all("figure.chart")) {
    add(figure, "div", {className: "plot"});
    watcher.observe(figure);
  }
  
  // A graph shrinks only as far as its words can be read. Then it scrolls, and starts at its bottleneck.
  function fitGraphs() {
    for (const svg of all(".graph svg")) {
      for (const side of ["width", "height"]) {
        svg.style.setProperty(`--least-${side}`, `${0.85 * svg.viewBox.baseVal[side]}px`);
      }
      const box = all("text", svg).find(text => text.textContent === "BOTTLENECK")?.getBoundingClientRect();
      if (box) svg.parentNode.scrollLeft += box.x + box.width / 2 - innerWidth / 2;
    }
  }
  fitGraphs();

  const listings = all(".listing").map(shorten);
  const refresh = () => listings.forEach(start => start());
  filter.addEventListener("input", refresh);
  refresh();

  function showScenario() {
    for (const part of all("[data-scenario]")) part.hidden = Number(part.dataset.scenario) !== scenario.selectedIndex;
    fitGraphs();
  }
  scenario.hidden = scenario.length < 2;
  scenario.addEventListener("change", showScenario);
  document.querySelector(".controls").hidden = false;

  const curves = document.querySelector("#scenarios .listing");
  if (curves) {
    const label = Object.assign(document.createElement("label"), {className: "switch"});
    label.append(differences, " Show each as its paired difference from the first scenario");
    curves.before(label);
    differences.addEventListener("change", () => all("figure.chart", curves).forEach(erase));
  }

  addEventListener("beforeprint", () => all("figure.chart").filter(figure => !figure.closest("[hidden]")).forEach(draw));
})();
