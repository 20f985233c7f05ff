// The range of time and the cursor that all time charts share, and the pointer and the keys that move them.
const timeline = (() => {
  const {theme, stroke, painter} = drawing;
  const shortestDrag = 8;  // In pixels.
  const state = {range: null, cursor: null, drag: null};
  const readers = new Map();  // For each time chart that is drawn, its function of a time.
  let rangeChanged = () => {};

  const within = (value, least, greatest) => Math.min(Math.max(value, least), greatest);
  const readingOf = chart => readers.get(chart)(state.cursor);

  Chart.Tooltip.positioners.cursor = function () {
    const {chartArea, scales} = this.chart;
    const x = scales.x.getPixelForValue(state.cursor);
    return {x, y: chartArea.top, xAlign: x > chartArea.left + chartArea.width / 2 ? "right" : "left", yAlign: "top"};
  };
  const tooltip = {
    position: "cursor",
    caretSize: 0,
    callbacks: {title: ([{chart}]) => readingOf(chart).title, label: ({chart}) => readingOf(chart).lines},
  };

  const plugin = painter("afterDatasetsDraw", (context, {x, y}, area, chart) => {
    if (state.drag) {
      const [from, to] = state.drag.map(time => x.getPixelForValue(time));
      context.fillStyle = theme.lines[0] + "30";
      context.fillRect(from, area.top, to - from, area.height);
    }
    if (!chart.tooltip?.getActiveElements().length) return;
    const at = x.getPixelForValue(state.cursor);
    const {value} = readingOf(chart);
    stroke(context, theme.ink, [], [at, area.top, at, area.bottom]);
    context.fillStyle = theme.ink;
    if (value !== null) context.fillRect(at - 2.5, within(y.getPixelForValue(value), area.top, area.bottom) - 2.5, 5, 5);
  });

  function showCursor(chart) {
    const {min, max} = chart.scales.x;
    const hasCursor = state.cursor !== null && state.cursor >= min && state.cursor <= max && chart.data.datasets[0].data.length > 0;
    chart.tooltip.setActiveElements([], {x: 0, y: 0});
    if (hasCursor) chart.tooltip.setActiveElements([{datasetIndex: 0, index: 0}], {x: 0, y: 0});
    chart.draw();
  }

  function setCursor(time) {
    state.cursor = time;
    for (const chart of readers.keys()) {
      const {top, bottom} = chart.canvas.getBoundingClientRect();
      if ((bottom > 0 && top < innerHeight) || chart.tooltip.getActiveElements().length) showCursor(chart);
    }
  }

  // Keeps it within the run, which lasts until `span`.
  function setRange(from, width, span) {
    const length = within(width, span * 1e-9, span);
    const start = within(from, 0, span - length);
    state.range = length < span ? [start, start + length] : null;
    rangeChanged();
  }

  function reset() {
    state.range = null;
    rangeChanged();
  }

  function listenToPointer(plot, chartOf, spanOf) {
    const timeAt = event => {
      const chart = chartOf();
      const {left, right} = chart.chartArea;
      return chart.scales.x.getValueForPixel(within(event.clientX - chart.canvas.getBoundingClientRect().left, left, right));
    };
    let pressedAt = null;
    plot.addEventListener("pointerdown", event => {
      if (!chartOf() || event.button !== 0) return;
      pressedAt = {pixel: event.clientX, time: timeAt(event)};
      plot.setPointerCapture(event.pointerId);
      setCursor(pressedAt.time);
    });
    plot.addEventListener("pointermove", event => {
      if (!chartOf()) return;
      const drags = pressedAt && Math.abs(event.clientX - pressedAt.pixel) >= shortestDrag;
      state.drag = drags ? [pressedAt.time, timeAt(event)].sort((a, b) => a - b) : null;
      setCursor(timeAt(event));
    });
    plot.addEventListener("pointerup", () => {
      const [from, to] = state.drag ?? [];
      pressedAt = state.drag = null;
      if (to > from) setRange(from, to - from, spanOf());
    });
    plot.addEventListener("pointercancel", () => {
      pressedAt = state.drag = null;
      setCursor(null);
    });
    // Lifting a finger fires pointerleave, but the reading should stay.
    plot.addEventListener("pointerleave", event => event.pointerType === "touch" || setCursor(null));
    plot.addEventListener("dblclick", reset);
  }

  function listenToKeys(plot, chartOf, spanOf) {
    const spoken = document.getElementById("reading");
    plot.addEventListener("blur", () => plot.matches(":hover") || setCursor(null));
    plot.addEventListener("keydown", event => {
      if (!chartOf() || event.ctrlKey || event.metaKey || event.altKey) return;
      const span = spanOf();
      const [from, to] = state.range ?? [0, span];
      const width = to - from;
      const cursor = within(state.cursor ?? from + width / 2, from, to);
      const step = width / (event.shiftKey ? 10 : 100);
      const zoom = factor => {
        setRange(cursor - (cursor - from) * factor, width * factor, span);
        setCursor(cursor);
      };
      const move = time => {
        if (state.range && (time < from || time > to)) setRange(time < from ? time : time - width, width, span);
        setCursor(within(time, 0, span));
      };
      const actions = {
        ArrowLeft: () => move(cursor - step), ArrowRight: () => move(cursor + step), Home: () => move(from), End: () => move(to),
        "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: reset, Escape: reset,
      };
      if (!Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]();
      if (state.cursor === null) return;
      const {title, lines} = readingOf(chartOf());
      spoken.textContent = `${title}: ${lines.join(", ")}`;
    });
  }

  return {
    plugin, tooltip, reset,
    range: () => state.range,
    onRangeChange(listener) { rangeChanged = listener; },
    // `chartOf` gives the chart that is in that element, if one is, and `spanOf` the length of its time axis.
    listenTo(plot, chartOf, spanOf) {
      plot.tabIndex = 0;
      listenToPointer(plot, chartOf, spanOf);
      listenToKeys(plot, chartOf, spanOf);
    },
    join(chart, readAt) {
      readers.set(chart, readAt);
      if (state.cursor !== null) showCursor(chart);
    },
    leave: chart => readers.delete(chart),
  };
})();
