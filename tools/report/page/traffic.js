// The matrix of what each rank, or each band of ranks, sent to each other one.

const trafficCells = figures.traffic.cells.map(([from, to, bytes, messages, tasks]) =>
  ({from, to, bytes, messages, tasks}));

function bandText(band) {
  const first = band * figures.traffic.width;
  const last = Math.min(first + figures.traffic.width, figures.ranks.length) - 1;
  return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
}

function labelBands(chart, bands, size) {
  const name = (band) => (size >= 50 ? bandText(band) : band * figures.traffic.width);
  eachLabelled(bands, size, 16, (i) =>
    label(chart, name(i), chart.left - 8, chart.top + size * (i + 0.5), 'right'));
  eachLabelled(bands, size, 28, (i) =>
    label(chart, name(i), chart.left + size * (i + 0.5), chart.bottom + 13, 'center'));
  label(chart, 'from', chart.left - 60, chart.top + chart.height / 2, 'right');
  label(chart, 'to', chart.left + chart.width + 14, chart.bottom + 13, 'left');
}

function drawTraffic() {
  const total = (measure) => sum(trafficCells.map((cell) => cell[measure]));
  byId('traffic-chart').hidden = byId('traffic-measure').hidden = !trafficCells.length;
  if (!trafficCells.length) {
    byId('traffic-note').textContent =
      figures.ranks.length > 1 ? 'No value crossed between ranks.' : 'The job had one rank.';
    return;
  }
  byId('traffic-note').textContent = `${byteText(total('bytes'))} in ${countText(total('messages'), 'message')}.` +
    (figures.traffic.width > 1 ? ` A cell is ${figures.traffic.width} ranks by ${figures.traffic.width}.` : '');

  const measure = byId('traffic-measure').value;
  const toText = measure === 'bytes' ? byteText : (count) => numberText(Math.round(count));
  const most = greatest(trafficCells.map((cell) => cell[measure]));
  const bands = Math.ceil(figures.ranks.length / figures.traffic.width);
  const chart = beginChart('traffic-chart', 300);
  chart.left = Math.max(90, (chart.right - chart.height) / 2);
  chart.width = Math.min(chart.height, chart.right - chart.left - 14);
  const size = chart.width / bands;
  chart.bottom = chart.top + (chart.height = chart.width);
  fill(chart, themed('--well'), chart.left, chart.top, chart.width, chart.height);
  const [accent, ink, card] = ['--accent', '--ink', '--card'].map(themed);
  for (const cell of trafficCells) {
    const opacity = shade(cell[measure], most);
    fillCell(chart, accent, cell.to, bands, chart.top + size * cell.from, size, opacity);
    if (size >= 50 && cell[measure])
      label(chart, toText(cell[measure]), chart.left + size * (cell.to + 0.5), chart.top + size * (cell.from + 0.5),
            'center', opacity > 0.7 ? card : ink);
  }
  labelBands(chart, bands, size);
  shadeLegend('traffic-legend', size >= 50 ? 0 : most, toText);
  offerCellTips(chart, bands, bands, (to, from) => {
    const cell = trafficCells.find((other) => other.from === from && other.to === to);
    return cell && [`${bandText(from)} to ${bandText(to)}`,
                    `${byteText(cell.bytes)} in ${countText(cell.messages, 'message')}`,
                    countText(cell.tasks, 'migrated task')];
  });
}
