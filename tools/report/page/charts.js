// Turns the numbers of each kind of figure into a configuration for Chart.js.
"use strict";

const configurations = (() => {
  // Okabe and Ito's colours, which people with any colour blindness tell apart. Markers and dashes differ too.
  const colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9"];
  const markers = ["circle", "rect", "triangle", "rectRot", "circle", "rect", "triangle"];
  const dashes = [[], [7, 3], [2, 3], [10, 3, 2, 3], [4, 4], [], [7, 3]];
  const [blue] = colours;
  const soft = "#566170";
  const manyPoints = 25;

  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: soft, borderColor: "#e9edf1", locale: "en"});
  Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio);  // For print.
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.display = false;
  Chart.defaults.plugins.tooltip.displayColors = false;

  const digits = (number, count = 4) => number.toLocaleString("en", {maximumSignificantDigits: count});

  function axis(title, more = {}) {
    return {type: "linear", title: {display: true, text: title}, ...more, ticks: {maxRotation: 0, maxTicksLimit: 7, ...more.ticks}};
  }

  function stroke(context, colour, dash, ...segments) {
    context.strokeStyle = colour;
    context.setLineDash(dash);
    context.beginPath();
    for (const [x0, y0, x1, y1] of segments) {
      context.moveTo(x0, y0);
      context.lineTo(x1, y1);
    }
    context.stroke();
  }

  // A plugin that draws with the canvas's state saved.
  const painter = (hook, paint) => ({
    id: hook,
    [hook](chart) {
      chart.ctx.save();
      chart.ctx.lineWidth = 1;
      paint(chart.ctx, chart.scales, chart.chartArea, chart);
      chart.ctx.restore();
    },
  });

  // A dashed upright line, named in the margin above the plot.
  function mark(context, area, x, label, side) {
    stroke(context, "#1b2430", [4, 3], [x, area.top - 16, x, area.bottom]);
    context.fillStyle = "#1b2430";
    context.font = `11px ${Chart.defaults.font.family}`;
    context.textAlign = side === "left" ? "right" : "left";
    context.fillText(label, side === "left" ? x - 4 : x + 4, area.top - 8);
  }

  // Real time has no zone, so it is handled as UTC.
  function calendarOf({originSeconds, unitSeconds, dated}, end) {
    const day = 86400;
    const span = end * unitSeconds;
    const dateAt = seconds => new Date(Math.round(seconds * 1000));
    if (originSeconds === undefined || span < 3 || !(dateAt(originSeconds + span).getUTCFullYear() < 10000)) return null;
    const steps = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, day, 2 * day, 7 * day, 14 * day];
    const step = steps.find(one => span / one <= 7.5) ?? Math.ceil(span / 5 / (7 * day)) * 7 * day;
    const secondsAt = time => originSeconds + time * unitSeconds;
    const clockOf = (time, length) => dateAt(secondsAt(time)).toISOString().slice(11, 11 + length);
    const dayOf = (time, year) => dated
      ? dateAt(secondsAt(time)).toLocaleDateString("en-GB", {timeZone: "UTC", day: "numeric", month: "short", year})
      : `day ${Math.floor((secondsAt(time) + 0.001) / day) + 1}`;
    const ticks = [];
    const first = Math.ceil(originSeconds / Math.min(step, day)) * Math.min(step, day);
    for (let at = first; at <= originSeconds + span; at += step) ticks.push({value: (at - originSeconds) / unitSeconds});
    const oneDay = dayOf(0, "numeric") === dayOf(end, "numeric");
    return {
      ticks,
      title: dated && oneDay ? `real time, ${dayOf(0, "numeric")}` : "real time",
      full: time => `${dayOf(time, "numeric")} ${clockOf(time, 8)}`,
      label(time) {
        if (step >= day) return dayOf(time, span > 300 * day ? "numeric" : undefined);
        const clock = clockOf(time, step < 60 ? 8 : 5);
        return oneDay ? clock : [clock, dayOf(time)];
      },
    };
  }

  function level({y, clock, end, start, mean, min, max}) {
    const calendar = calendarOf(clock, end);
    const line = (values, style) => ({
      data: [...values.map((value, at) => ({x: start[at], y: value})), {x: end, y: values.at(-1)}],
      stepped: true, pointRadius: 0, borderWidth: 0, clip: 2, ...style,
    });
    const datasets = [line(mean, {label: min ? "mean" : y, borderColor: blue, borderWidth: 1.5})];
    if (min) datasets.push(line(max, {label: "greatest", fill: "+1", backgroundColor: blue + "38"}), line(min, {label: "least"}));
    const [lows, highs] = [min ?? mean, max ?? mean];
    const x = calendar
      ? axis(calendar.title, {afterBuildTicks: scale => { scale.ticks = calendar.ticks.map(tick => ({...tick})); },
                              ticks: {callback: calendar.label, maxTicksLimit: 9, autoSkipPadding: 10}})
      : axis(`model time (${clock.unit})`, {ticks: {includeBounds: false, autoSkipPadding: 10}});
    const warmup = painter("beforeDatasetsDraw", (context, scales, area) => {
      const edge = scales.x.getPixelForValue(Math.min(clock.warmup, end));
      context.fillStyle = "#56617022";
      context.fillRect(area.left, area.top, edge - area.left, area.height);
      mark(context, area, edge, "warm-up ends", edge > area.left + area.width / 2 ? "left" : "right");
    });
    const title = ([{parsed}]) => `${digits(parsed.x, 6)} ${clock.unit}` + (calendar ? `, ${calendar.full(parsed.x)}` : "");
    return {
      type: "line",
      data: {datasets},
      plugins: clock.warmup > 0 ? [warmup] : [],
      options: {
        parsing: false,
        layout: {padding: {top: clock.warmup > 0 ? 20 : 0}},
        interaction: {mode: "index", intersect: false},
        plugins: {tooltip: {callbacks: {title}}},
        scales: {
          x: {...x, min: 0, max: end},
          // A value that stays far from 0, such as a pressure, would be a flat line on an axis from 0.
          y: axis(y, {beginAtZero: Math.min(...lows) < Math.max(...highs) / 2,
                      ticks: {maxTicksLimit: 6, precision: [...lows, ...highs].every(Number.isInteger) ? 0 : undefined}}),
        },
      },
    };
  }

  function histogram({x, start, width, counts, mean, p95}) {
    // Few values in many bars would look like a comb.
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
      title: ([{raw}]) => `${digits(raw.x - wide / 2)} to ${digits(raw.x + wide / 2)}`,
      label: ({raw}) => `${digits(raw.count, 15)} (${digits(raw.y, 3)}%)`,
    };
    const atEdge = p95 > start + 0.85 * counts.length * width;
    const margin = data.length === 1 ? 4.5 * wide : wide / 2;
    return {
      type: "bar",
      data: {datasets: [{data, backgroundColor: "#4d9cc9", categoryPercentage: 1, barPercentage: 0.94,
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
  function curve({x, y, at, lines}, differences) {
    const numeric = typeof at[0] === "number";
    const placeOf = (step, line) => numeric ? at[step] : step + 0.5 * ((line + 0.5) / lines.length - 0.5);
    const datasets = lines.map((line, index) => ({
      label: line.label,
      data: (differences ? line.differences : line.values)
        .map(([value, low, high], step) => ({x: placeOf(step, index), y: value, low, high, step}))
        .sort((a, b) => a.x - b.x),
      showLine: numeric, borderWidth: 2, borderDash: dashes[index], borderColor: colours[index],
      backgroundColor: colours[index], pointStyle: markers[index], pointRadius: at.length > manyPoints ? 1.5 : 3.5, clip: false,
    }));
    const ends = datasets.flatMap(({data}) => data.flatMap(point => [point.low, point.y, point.high])).filter(end => end !== null);
    const [least, greatest] = [Math.min(...ends), Math.max(...ends)];
    const places = numeric ? [...at].sort((a, b) => a - b) : [...at.keys()];
    const margin = numeric ? (places.at(-1) - places[0]) / 25 : 0.5;
    const along = axis(x, {min: places[0] - margin, max: places.at(-1) + margin, grid: {display: false},
                           ticks: {includeBounds: false}});
    if (!numeric || at.length <= 12) along.afterBuildTicks = scale => { scale.ticks = places.map(value => ({value})); };
    if (at.length <= 12) along.ticks = {maxRotation: 60, autoSkip: numeric, callback: value => digits(value, 10)};
    if (!numeric) along.ticks = {...along.ticks, maxRotation: 60, callback: step => at[step]};
    const callbacks = {
      title: ([{raw, dataset}]) => [`${x}=${at[raw.step]}`, dataset.label].filter(Boolean).join(", "),
      label: ({raw}) => digits(raw.y) + (raw.low === null ? "" : ` (${digits(raw.low)} to ${digits(raw.high)})`),
    };
    return {
      type: "scatter",
      data: {datasets},
      plugins: [intervals],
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
            grid: {color: ({tick}) => differences && tick?.value === 0 ? "#8a94a1" : Chart.defaults.borderColor},
          }),
        },
      },
    };
  }

  return {level, histogram, curve};
})();
