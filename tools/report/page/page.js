// Handles the controls beside the menu.
(() => {
  const filter = document.getElementById("filter");
  const scenario = document.getElementById("scenario");
  const listings = all(".listing").map(filtering.shorten);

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

  function showScenario() {
    for (const part of all("[data-scenario]")) part.hidden = Number(part.dataset.scenario) !== scenario.selectedIndex;
    fitGraphs();
  }

  function applyFilter() {
    const wanted = filtering.parse(filter.value);
    listings.forEach(take => take(wanted));
    const fitting = [...scenario.options].filter(option => wanted.hasScenario(option.text));
    if (fitting.length === 0 || fitting.some(option => option.selected)) return;
    fitting[0].selected = true;
    showScenario();
  }

  // Sections above may grow or shrink, and the one that is being read stays in its place.
  const keepingPlace = change => () => {
    const edge = document.querySelector("nav").getBoundingClientRect().bottom;
    const section = all("section").find(one => one.getBoundingClientRect().bottom > edge + 40);
    const before = section?.getBoundingClientRect().top;
    change();
    if (!section) return;
    const {top, bottom} = section.getBoundingClientRect();
    scrollBy(0, top - (bottom - top + before > edge + 40 ? before : edge));
  };

  // The choices are kept in the browser's history, so that the page follows them after Back or a reload.
  const remember = () => history.replaceState({scenario: scenario.selectedIndex, filter: filter.value}, "");
  function recall() {
    if (history.state?.scenario < scenario.length) {
      scenario.selectedIndex = history.state.scenario;
      filter.value = history.state.filter;
    }
    listings.forEach(take => take(filtering.parse(filter.value)));
    showScenario();
    remember();
  }

  filter.addEventListener("input", keepingPlace(applyFilter));
  scenario.addEventListener("change", keepingPlace(showScenario));
  for (const control of [filter, scenario]) control.addEventListener("change", remember);
  addEventListener("popstate", recall);
  scenario.hidden = scenario.length < 2;
  filter.placeholder = scenario.hidden ? "Filter by names" : "Filter by names or a=1";
  document.querySelector(".controls").hidden = false;
  recall();

  const hints = new ResizeObserver(entries => {
    for (const {target} of entries) {
      const box = target.closest(".scroll");
      box.previousSibling.hidden = box.scrollWidth <= box.clientWidth + 1;
    }
  });
  for (const box of all(".scroll")) {
    box.before(make("p", {className: "note sideways", textContent: "Scroll sideways for more →", hidden: true}));
    hints.observe(box);
    hints.observe(box.firstElementChild);
  }
})();
