// What the charts share: a sharp canvas, axes, shades and tips.

const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

// Clears a canvas, and gives its pen and the box that is left inside the margins.
function beginChart(id, height, {left = 62, right = 14, top = 8, bottom = 22} = {}) {
  const canvas = byId(id);
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${themed('--sans')}`;
  pen.textBaseline = 'middle';
  return {canvas, pen, left, top, right: width - right, bottom: height - bottom,
          width: Math.max(1, width - left - right), height: height - top - bottom,
          faint: themed('--faint'), rule: themed('--rule')};
}

function fill(chart, colour, x, y, width, height, opacity = 1) {
  chart.pen.globalAlpha = opacity;
  chart.pen.fillStyle = colour;
  chart.pen.fillRect(x, y, width, height);
  chart.pen.globalAlpha = 1;
}

function label(chart, text, x, y, align, colour = chart.faint) {
  chart.pen.fillStyle = colour;
  chart.pen.textAlign = align;
  chart.pen.fillText(text, x, y);
}

// Draws the path through `points`, which are [x, y].
function outline(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * 0.999);
}

// Marks time from `from` to `to` along the chart, with the numbers at the height `y`.
function timeAxis(chart, from, to, y = chart.bottom + 13) {
  const step = roundStep((to - from) * 85 / chart.width);
  for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
    const x = chart.left + chart.width * (tick * step - from) / (to - from);
    fill(chart, chart.rule, Math.round(x), chart.top, 1, chart.height);
    if (x < chart.right - 12) label(chart, instantText(Math.abs(tick * step), step), x, y, 'center');
  }
}

function valueAxis(chart, most, step, toText) {
  for (let value = 0; value <= most * 1.001; value += step) {
    const y = Math.round(chart.bottom - chart.height * value / most);
    fill(chart, chart.rule, chart.left, y, chart.width, 1);
    label(chart, toText(value), chart.left - 8, y, 'right');
  }
}

// Calls `draw` with the items that have room for a label, when each item has `size` pixels.
function eachLabelled(count, size, room, draw) {
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(room / size)));
  for (let i = 0; i < count; i += stride) draw(i);
}

// One rectangle of a grid, on whole pixels, so that no seams show between them.
function fillCell(chart, colour, column, columns, y, height, opacity) {
  const edge = (i) => Math.round(chart.left + chart.width * i / columns);
  fill(chart, colour, edge(column), Math.round(y), edge(column + 1) - edge(column),
       Math.round(y + height) - Math.round(y), opacity);
}

// A square root, so that small values still show beside the largest.
const shade = (value, most) => (value > 0 ? 0.08 + 0.92 * Math.sqrt(value / most) : 0);

function shadeLegend(id, most, toText) {
  const colour = (share) => `color-mix(in srgb, var(--accent) ${100 * shade(share, 1)}%, var(--well))`;
  showLegend(id, most ? [0, 1 / 16, 1 / 4, 1].map((share) => [colour(share), toText(share * most)]) : []);
}

// `describe` takes a point of the canvas, and gives the lines of its tip or nothing.
function offerTips(canvas, describe) {
  const tip = byId('tip');
  canvas.onpointerleave = () => { tip.hidden = true; };
  canvas.onpointermove = (event) => {
    const lines = event.buttons ? null : describe(event.offsetX, event.offsetY);
    tip.hidden = !lines;
    if (!lines) return;
    tip.replaceChildren(...lines.filter(Boolean).map((line) => element('div', '', line)));
    tip.style.left = '0';
    const place = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    tip.style.top = place(event.clientY, tip.offsetHeight, innerHeight);
    tip.style.left = place(event.clientX, tip.offsetWidth, innerWidth - 16);
  };
}

// Tips for a chart that is a grid of equal cells.
function offerCellTips(chart, columns, rows, describe) {
  offerTips(chart.canvas, (x, y) => {
    const column = Math.floor(columns * (x - chart.left) / chart.width);
    const row = Math.floor(rows * (y - chart.top) / chart.height);
    return column >= 0 && column < columns && row >= 0 && row < rows ? describe(column, row) : null;
  });
}
