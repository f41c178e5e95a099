// Utilisation over time and by rank, and the ranks' load.

// In the order of `enum cause`.
const CAUSES = [
  ['#2fae7d', 'running tasks'],
  ['#2bb3cc', 'waiting for copies'],
  ['#a9548f', 'a task is ready here'],
  ['#f0932b', 'another rank has tasks to spare'],
  ['#5b55c4', 'waiting for messages'],
  ['#7fa9ea', 'waiting for other tasks'],
  ['#98a3b380', 'no task is left to start'],
];
const MOST_LOAD_LINES = 8;

const stepText = (step, steps) => instantText(figures.length * (step + 0.5) / steps, figures.length / steps);

// Fewer steps, each the mean of those that it covers.
function coarsen(values, steps) {
  if (values.length <= steps) return values;
  return Array.from({length: steps}, (_, i) => {
    const part = values.slice(Math.floor(i * values.length / steps), Math.floor((i + 1) * values.length / steps));
    return sum(part) / part.length;
  });
}

function drawUsage() {
  const {shares, countsGpus} = figures.usage;
  const chart = beginChart('usage-chart', 190);
  const lines = figures.usage.byCause.map((line) => coarsen(line, chart.width > 600 ? 250 : 125));
  const steps = lines[0].length;
  timeAxis(chart, 0, figures.length);
  valueAxis(chart, 1, 0.25, shareText);
  for (let step = 0; step < steps; step++) {
    let y = chart.bottom;
    lines.forEach((line, cause) => {
      const height = chart.height * line[step] / 1000;
      fillCell(chart, CAUSES[cause][0], step, steps, y -= height, height, 1);
    });
  }
  const entries = (shareOf) => CAUSES.flatMap(([colour, text], cause) =>
    (shareOf(cause) >= 0.005 ? [[colour, `${shareText(shareOf(cause))} ${text}`]] : []));
  showLegend('usage-legend', entries((cause) => shares[cause]));
  offerCellTips(chart, steps, 1, (step) =>
    [stepText(step, steps), ...entries((cause) => lines[cause][step] / 1000).map((entry) => swatched(...entry))]);
  byId('usage-note').textContent = `What the ${countsGpus ? 'GPUs' : 'CPU workers'} were doing, or else why ` +
    'they were idle, from the first submission to the last task. ' +
    `The runtime was open for ${timeText(figures.duration)}.`;
}

function drawRanks() {
  const {ranks} = figures;
  const kinds = [[CAUSES[0][0], 'CPU workers'], [PALETTE[0], 'GPUs']]
    .slice(0, ranks.some((rank) => rank.workers[1]) ? 2 : 1);
  const busy = (rank, kind) => rank.busy[kind] / Math.max(1, rank.workers[kind]) / figures.length;
  const chart = beginChart('ranks-chart', 110);
  valueAxis(chart, 1, 0.5, shareText);
  chart.width = Math.min(chart.width, 110 * ranks.length);
  const size = chart.width / ranks.length;
  const width = (size >= 4 ? 0.72 : 1) * size / kinds.length;
  ranks.forEach((rank, i) => kinds.forEach(([colour], kind) => {
    const height = chart.height * Math.min(1, busy(rank, kind));
    fill(chart, colour, chart.left + size * (i + 0.5) + width * (kind - kinds.length / 2), chart.bottom - height,
         width, height);
  }));
  eachLabelled(ranks.length, size, 36, (i) =>
    label(chart, size >= 60 ? `rank ${i}` : i, chart.left + size * (i + 0.5), chart.bottom + 13, 'center'));
  showLegend('ranks-legend', kinds.length > 1 ? kinds : []);
  offerCellTips(chart, ranks.length, 1, (i) => [`rank ${i} on ${ranks[i].host}`, ...kinds.map(([, name], kind) =>
    `${name}: ${ranks[i].workers[kind]}, ${shareText(busy(ranks[i], kind))} busy`)]);
}

function drawLoadLines(chart, most) {
  const lines = figures.load;
  const steps = lines[0].length;
  const step = roundStep(Math.max(1, most / 5));
  const top = step * Math.max(1, Math.ceil(most / step));
  valueAxis(chart, top, step, timeText);
  chart.pen.lineWidth = 1.75;
  chart.pen.lineJoin = 'round';
  lines.forEach((line, rank) => {
    outline(chart.pen, line.map((load, i) =>
      [chart.left + chart.width * (i + 0.5) / steps, chart.bottom - chart.height * load / top]));
    chart.pen.strokeStyle = rankColour(rank);
    chart.pen.stroke();
  });
  showLegend('load-legend', lines.map((_, rank) => [rankColour(rank), `rank ${rank}`]));
  offerCellTips(chart, steps, 1, (i) => [stepText(i, steps),
    ...lines.map((line, rank) => swatched(rankColour(rank), `rank ${rank}: ${timeText(line[i])}`))]);
}

function drawLoadMap(chart, most) {
  const lines = figures.load;
  const steps = lines[0].length;
  const size = chart.height / lines.length;
  const accent = themed('--accent');
  fill(chart, themed('--well'), chart.left, chart.top, chart.width, chart.height);
  // Ranks that share a row of pixels are drawn over each other, so that none is lost.
  lines.forEach((line, rank) => line.forEach((load, i) =>
    load && fillCell(chart, accent, i, steps, chart.top + rank * size, Math.max(1, size), shade(load, most))));
  eachLabelled(lines.length, size, 16, (rank) =>
    label(chart, `rank ${rank}`, chart.left - 8, chart.top + size * (rank + 0.5), 'right'));
  shadeLegend('load-legend', most, timeText);
  offerCellTips(chart, steps, lines.length, (i, rank) =>
    [`rank ${rank} at ${stepText(i, steps)}`, timeText(lines[rank][i])]);
}

function drawLoad() {
  const chart = beginChart('load-chart', 300);
  timeAxis(chart, 0, figures.length);
  (figures.load.length > MOST_LOAD_LINES ? drawLoadMap : drawLoadLines)(chart, greatest(figures.load.map(greatest)));
}
