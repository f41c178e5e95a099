// The figures, and making text and elements of them. Names only ever become text nodes.
// Times are in microseconds from the first submission.

const byId = (id) => document.getElementById(id);
const figures = JSON.parse(byId('figures').textContent);

const PALETTE = ['#3f7fe0', '#f0932b', '#2fae7d', '#dc5a6a', '#8d6ddb', '#2bb3cc', '#d3b422',
                 '#d873bd', '#7fa83a', '#a9774f'];
const GREY = '#98a3b3';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const rankColour = (rank) => PALETTE[rank % PALETTE.length];

// The kernels that took the most time have colours of their own.
const kernelTimes = figures.kernels.map(() => 0);
for (const tally of figures.tallies) kernelTimes[tally.kernel] += tally.time;
const topKernels = [...kernelTimes.keys()].sort((a, b) => kernelTimes[b] - kernelTimes[a])
  .slice(0, PALETTE.length);
const kernelColour = (kernel) => PALETTE[topKernels.indexOf(kernel)] ?? GREY;

// Shortened, and without the characters that would turn the text after it round.
function kernelName(kernel) {
  const characters = [...figures.kernels[kernel].slice(0, 400).replace(/[\u202a-\u202e\u2066-\u2069]/g, '?')];
  return characters.length > 100 ? `${characters.slice(0, 100).join('')}…` : characters.join('');
}

function inUnits(value, base, units) {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= base;
  return `${Number(value.toPrecision(3))}\u00a0${units[unit]}`;
}

const timeText = (time) => (time ? inUnits(1000 * time, 1000, ['ns', 'µs', 'ms', 's']) : '0');
const byteText = (bytes) => inUnits(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const shareText = (share) => `${Math.round(100 * share)}%`;
const numberText = (number) => number.toLocaleString('en-US');
const countText = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;

// A time with as many digits as it takes to tell it from one that is `step` later.
function instantText(time, step) {
  const [size, unit] = figures.length >= 2e6 ? [1e6, 's'] : figures.length >= 2e3 ? [1e3, 'ms'] : [1, 'µs'];
  const digits = clamp(Math.ceil(-Math.log10(step / size) - 1e-9), 0, 9);
  return `${(time / size).toFixed(digits)} ${unit}`;
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// The bdi keeps a right-to-left name from reordering its neighbours.
function swatched(colour, text) {
  const swatch = element('span', 'swatch');
  swatch.style.background = colour;
  return element('span', '', swatch, element('bdi', '', text));
}

// `entries` are [colour, text].
function showLegend(id, entries) {
  byId(id).replaceChildren(...entries.map((entry) => element('li', '', swatched(...entry))));
}

function kernelLegend(isShown = () => true) {
  const entries = topKernels.filter(isShown).map((kernel) => [kernelColour(kernel), kernelName(kernel)]);
  return figures.kernels.length > PALETTE.length ? [...entries, [GREY, 'other kernels']] : entries;
}

function showTable(id, heads, rows) {
  const row = (tag, cells) => element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  byId(id).replaceChildren(row('th', heads), ...rows.map((cells) => row('td', cells)));
}
