// What all charts share: colours, axes and strokes.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const add = (parent, tag, properties) => parent.appendChild(make(tag, properties));

const drawing = (() => {
  const theme = {};

  // Reads the current colours from style.css.
  function readTheme() {
    const style = getComputedStyle(document.documentElement);
    const colour = name => style.getPropertyValue(`--${name}`).trim();
    for (const name of ["ink", "soft", "grid", "bars"]) theme[name] = colour(name);
    theme.lines = colour("lines").split(" ");
    Object.assign(Chart.defaults, {color: theme.soft, borderColor: theme.grid});
  }

  readTheme();
  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, locale: "en"});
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
    stroke(context, theme.ink, [4, 3], [x, area.top - 16, x, area.bottom]);
    context.fillStyle = theme.ink;
    context.font = `11px ${Chart.defaults.font.family}`;
    context.textAlign = side === "left" ? "right" : "left";
    context.fillText(label, side === "left" ? x - 4 : x + 4, area.top - 8);
  }

  return {theme, readTheme, digits, axis, stroke, painter, mark};
})();
