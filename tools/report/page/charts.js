// Turns the numbers of each kind of figure into a configuration for Chart.js.
const configurations = (() => {
  const {theme, digits, axis, stroke, painter, mark} = drawing;
  // Lines differ in these too, and not only in colour.
  const markers = ["circle", "rect", "triangle", "rectRot", "circle", "rect", "triangle"];
  const dashes = [[], [7, 3], [2, 3], [10, 3, 2, 3], [4, 4], [], [7, 3]];
  const manyPoints = 25;

  function histogram({x, start, width, counts, mean, p95, suffix}) {
    // Merge bars if there are few values, or most bars would be empty.
    const total = counts.reduce((sum, count) => sum + count);
    let wide = width;
    while (counts.length * width / wide > Math.max(8, 2.5 * Math.sqrt(total))) wide *= 2;
    const bars = new Map();
    counts.forEach((count, at) => {
      const middle = (Math.floor((start + (at + 0.5) * width) / wide) + 0.5) * wide;
      bars.set(middle, (bars.get(middle) ?? 0) + count);
    });
    const data = [...bars].map(([middle, count]) => ({x: middle, y: 100 * count / total, count}));
    const marks = painter("afterDatasetsDraw", (context, scales, area) => {
      const [atMean, atP95] = [mean, p95].map(value => scales.x.getPixelForValue(value));
      mark(context, area, atMean, "mean", "left");
      if (atP95 > atMean + 2) mark(context, area, atP95, "95%", "right");
    });
    const callbacks = {
      title: ([{raw}]) => `${digits(raw.x - wide / 2)} to ${digits(raw.x + wide / 2)}${suffix}`,
      label: ({raw}) => `${digits(raw.count, 15)} (${digits(raw.y, 3)}%)`,
    };
    const atEdge = p95 > start + 0.85 * counts.length * width;
    const margin = data.length === 1 ? 4.5 * wide : wide / 2;
    return {
      type: "bar",
      data: {datasets: [{data, backgroundColor: theme.bars, categoryPercentage: 1, barPercentage: 0.94,
                         maxBarThickness: data.length === 1 ? 24 : undefined}]},
      plugins: [marks],
      options: {
        layout: {padding: {top: 20, right: atEdge ? 28 : 0}},
        interaction: {mode: "nearest", axis: "x", intersect: false},
        plugins: {tooltip: {callbacks}},
        scales: {
          x: axis(x, {min: data[0].x - (data[0].x > 0 ? Math.min(margin, data[0].x) : margin), max: data.at(-1).x + margin,
                      offset: false, grid: {display: false, offset: false}, ticks: {includeBounds: false}}),
          y: axis("share (%)", {ticks: {maxTicksLimit: 6}}),
        },
      },
    };
  }

  // Whiskers, or a pale band along a line that has so many points that they would hide it.
  const intervals = painter("beforeDatasetsDraw", (context, scales, area, chart) => {
    context.lineWidth = 1.5;
    chart.data.datasets.forEach(({data, borderColor, showLine}, index) => {
      if (!chart.isDatasetVisible(index)) return;
      const spans = data.filter(({low}) => low !== null).map(({x, low, high}) =>
        [scales.x.getPixelForValue(x), scales.y.getPixelForValue(low), scales.y.getPixelForValue(high)]);
      if (showLine && data.length > manyPoints) {
        context.fillStyle = borderColor + "22";
        context.beginPath();
        for (const [x, low] of spans) context.lineTo(x, low);
        for (const [x, , high] of spans.reverse()) context.lineTo(x, high);
        context.fill();
        return;
      }
      for (const [x, low, high] of spans.filter(([, low, high]) => low !== high)) {
        stroke(context, borderColor, [], [x, low, x, high], [x - 4, low, x + 4, low], [x - 4, high, x + 4, high]);
      }
    });
  });

  // Texts have no order to join by a line, so they stand side by side at 0, 1, 2 and so on.
  function curve(numbers, {differences, figure}) {
    const {x, at, labels} = numbers;
    const chosen = numbers.others.find(other => other.figure === figure) ?? numbers;
    const {y, suffix, lines} = chosen;
    const bound = differences ? undefined : chosen.bound;
    const numeric = typeof at[0] === "number";
    const placeOf = (step, line) => numeric ? at[step] : step + 0.5 * ((line + 0.5) / lines.length - 0.5);
    const datasets = lines.map((line, index) => ({
      label: line.label,
      data: (differences ? line.differences : line.values)
        .map(([value, low, high], step) => ({x: placeOf(step, index), y: value, low, high, step}))
        .sort((a, b) => a.x - b.x),
      showLine: numeric && !labels, borderWidth: 2, borderDash: dashes[index], borderColor: theme.lines[index],
      backgroundColor: theme.lines[index], pointStyle: markers[index], pointRadius: at.length > manyPoints ? 2 : 3.5, clip: false,
    }));
    const ends = datasets.flatMap(({data}) => data.flatMap(point => [point.low, point.y, point.high])).filter(end => end !== null);
    if (bound !== undefined) ends.push(bound);
    const [least, greatest] = ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1];
    const boundLine = painter("afterDatasetsDraw", (context, scales, area) => {
      const height = scales.y.getPixelForValue(bound);
      stroke(context, theme.ink, [4, 3], [area.left, height, area.right, height]);
      context.fillStyle = theme.ink;
      context.fillText(`bound ${digits(bound, 7)}${suffix}`, area.left + 4, height + (height < area.top + 16 ? 14 : -5));
    });
    const places = numeric ? [...at].sort((a, b) => a - b) : [...at.keys()];
    const margin = numeric ? (places.at(-1) - places[0]) / 25 : 0.5;
    const along = axis(x, {min: places[0] - margin, max: places.at(-1) + margin, grid: {display: false},
                           ticks: {includeBounds: false}});
    if (!numeric || at.length <= 12) along.afterBuildTicks = scale => { scale.ticks = places.map(value => ({value})); };
    if (at.length <= 12) along.ticks = {maxRotation: 60, autoSkip: numeric, callback: value => digits(value, 10)};
    if (!numeric) along.ticks = {...along.ticks, maxRotation: 60, callback: step => at[step]};
    const callbacks = {
      title: ([{raw, dataset}]) => [`${x}=${at[raw.step]}`, labels?.[raw.step], dataset.label].filter(Boolean).join(", "),
      label: ({raw}) => digits(raw.y, 7) + suffix + (raw.low === null ? "" : ` (${digits(raw.low)} to ${digits(raw.high)})`),
    };
    return {
      type: "scatter",
      data: {datasets},
      plugins: bound === undefined ? [intervals] : [intervals, boundLine],
      caption: differences ? chosen.differenceCaption : chosen.caption,
      options: {
        parsing: false,
        interaction: {mode: "nearest", intersect: false},
        plugins: {
          tooltip: {callbacks},
          legend: {display: lines.length > 1, position: "bottom", labels: {usePointStyle: true, boxWidth: 7, boxHeight: 7}},
        },
        scales: {
          x: along,
          y: axis(differences ? `change in ${y}` : y, {
            suggestedMin: least, suggestedMax: greatest, beginAtZero: differences || least < greatest / 2,
            grid: {color: ({tick}) => differences && tick?.value === 0 ? theme.soft : Chart.defaults.borderColor},
          }),
        },
      },
    };
  }

  return {level: timeCharts.level, histogram, curve};
})();
