// Turns the numbers of a level or a signal into a configuration for Chart.js.
const timeCharts = (() => {
  const {theme, digits, axis, painter, mark} = drawing;
  const axisWidth = 68;  // The same in all, so that their time axes line up.

  // Real time has no zone, so it is handled as UTC.
  function calendarOf({originSeconds, unitSeconds, dated}, from, to) {
    const day = 86400;
    const span = (to - from) * unitSeconds;
    const secondsAt = time => originSeconds + time * unitSeconds;
    const dateAt = seconds => new Date(Math.round(seconds * 1000));
    if (originSeconds === undefined || span < 3 || !(dateAt(secondsAt(to)).getUTCFullYear() < 10000)) return null;
    const steps = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, day, 2 * day, 7 * day, 14 * day];
    const step = steps.find(one => span / one <= 7.5) ?? Math.ceil(span / 5 / (7 * day)) * 7 * day;
    const clockOf = (time, length) => dateAt(secondsAt(time)).toISOString().slice(11, 11 + length);
    const dayOf = (time, year) => dated
      ? dateAt(secondsAt(time)).toLocaleDateString("en-GB", {timeZone: "UTC", day: "numeric", month: "short", year})
      : `day ${Math.floor((secondsAt(time) + 0.001) / day) + 1}`;
    const ticks = [];
    const first = Math.ceil(secondsAt(from) / Math.min(step, day)) * Math.min(step, day);
    for (let at = first; at <= secondsAt(to); at += step) ticks.push({value: (at - originSeconds) / unitSeconds});
    const oneDay = dayOf(from, "numeric") === dayOf(to, "numeric");
    return {
      ticks,
      title: oneDay && (dated || dayOf(from) !== "day 1") ? `real time, ${dayOf(from, "numeric")}` : "real time",
      full: time => `${dayOf(time, "numeric")} ${clockOf(time, 8)}`,
      label(time) {
        if (step >= day) return dayOf(time, span > 300 * day ? "numeric" : undefined);
        const clock = clockOf(time, step < 60 ? 8 : 5);
        return oneDay ? clock : [clock, dayOf(time)];
      },
    };
  }

  // The steps of the line, each of which holds from its start to the next one's.
  function stepsOf({start, mean, min, max, end, replicated}, averaged) {
    if (!averaged) return {end, steps: start.map((x, at) => ({x, y: mean[at], low: min?.[at] ?? null, high: max?.[at] ?? null}))};
    const steps = replicated.mean.map((y, at) => {
      const reach = replicated.reach[at];
      return {x: replicated.end * at / replicated.mean.length, y, low: reach === null ? null : y - reach, high: reach === null ? null : y + reach};
    });
    return {end: replicated.end, steps};
  }

  function timeAxis(clock, calendar, from, to) {
    const along = calendar
      ? axis(calendar.title, {afterBuildTicks: scale => { scale.ticks = calendar.ticks.map(tick => ({...tick})); },
                              ticks: {callback: calendar.label, maxTicksLimit: 9, autoSkipPadding: 10}})
      : axis(`model time (${clock.unit})`, {ticks: {includeBounds: false, autoSkipPadding: 10}});
    return {...along, min: from, max: to};
  }

  const warmupShade = painter("beforeDatasetsDraw", (context, scales, area, chart) => {
    const {warmup} = chart.options.plugins.timeline;
    if (warmup <= scales.x.min) return;
    const edge = scales.x.getPixelForValue(Math.min(warmup, scales.x.max));
    context.fillStyle = theme.soft + "22";
    context.fillRect(area.left, area.top, edge - area.left, area.height);
    if (warmup <= scales.x.max) mark(context, area, edge, "warm-up ends", edge > area.left + area.width / 2 ? "left" : "right");
  });

  // `view` has the range of time that is shown, if it is not the whole, and whether that is of the first replication.
  function level(numbers, view) {
    const {y, suffix, clock, span, last} = numbers;
    const averaged = Boolean(numbers.replicated) && !view.first;
    const {steps, end} = stepsOf(numbers, averaged);
    const [from, to] = view.range ?? [0, span];
    const calendar = calendarOf(clock, from, to);
    const heldAt = time => time > end ? -1 : steps.findLastIndex(step => step.x <= time);
    const shown = from > end ? [] : steps.slice(Math.max(heldAt(from), 0), steps.findLastIndex(step => step.x <= to) + 1);
    const line = (key, style) => ({
      data: [...shown, ...shown.slice(-1)].map((step, at) => ({x: at < shown.length ? Math.max(step.x, from) : Math.min(end, to), y: step[key]})),
      stepped: true, pointRadius: 0, borderWidth: 0, clip: 2, ...style,
    });
    const [blue] = theme.lines;
    const datasets = [line("y", {borderColor: blue, borderWidth: 1.5})];
    if (averaged || numbers.min) datasets.push(line("high", {fill: "+1", backgroundColor: blue + "38"}), line("low"));
    const values = shown.flatMap(step => [step.low, step.y, step.high]).filter(value => value !== null);
    const amount = value => digits(value, 7) + suffix;

    // What the chart says of one time: a title, lines of text, and the value to point at.
    function readAt(time) {
      const at = heldAt(time);
      const step = steps[at];
      const title = `${digits(time, 7)} ${clock.unit}` + (calendar ? `, ${calendar.full(time)}` : "");
      if (!step || step.y === null) return {title, lines: ["no value"], value: null};
      if (!averaged && time === end && last !== undefined) return {title, lines: [amount(last)], value: last};
      const stretch = `from ${digits(step.x, 6)} to ${digits(steps[at + 1]?.x ?? end, 6)} ${clock.unit}`;
      const band = step.low === null || step.low === step.high ? null : `${digits(step.low, 5)} to ${digits(step.high, 5)}${suffix}`;
      const lines = averaged ? [amount(step.y), `mean ${stretch}`, band && `95% interval ${band}`]
                             : [amount(step.y), ...band ? [`mean ${stretch}`, `it ranged from ${band}`] : []];
      return {title, lines: lines.filter(Boolean), value: step.y};
    }

    return {
      type: "line",
      data: {datasets},
      plugins: [warmupShade, timeline.plugin],
      caption: averaged ? `mean of ${digits(numbers.replicated.n, 15)} replications, with its 95% interval` : null,
      readAt,
      options: {
        parsing: false,
        events: [],  // The timeline follows the pointer.
        layout: {padding: {top: clock.warmup > 0 ? 20 : 0}},
        plugins: {timeline: {warmup: clock.warmup}, tooltip: timeline.tooltip},
        scales: {
          x: {...timeAxis(clock, calendar, from, to), afterFit: scale => { scale.paddingLeft = 0; scale.paddingRight = 22; }},
          // A value that stays far from 0, such as a pressure, would be a flat line on an axis from 0.
          y: axis(y, {beginAtZero: Math.min(...values) < Math.max(...values) / 2,
                      afterFit: scale => { scale.width = Math.max(scale.width, axisWidth); },
                      ticks: {maxTicksLimit: 6, precision: values.every(Number.isInteger) ? 0 : undefined}}),
        },
      },
    };
  }

  return {level};
})();
