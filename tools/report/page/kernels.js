// What is told kernel by kernel: predictions, the critical path, and the table.

const SHORTEST_PLOTTED = 0.01;

function drawPointAxes(chart, low, high, place) {
  const factors = high - low <= 2 ? [1, 2, 5] : [1];
  for (let power = Math.floor(low); power <= high; power++)
    for (const time of factors.map((factor) => factor * 10 ** power)) {
      const [x, y] = place(time, time);
      if (x < chart.left || x > chart.right) continue;
      fill(chart, chart.rule, Math.round(x), chart.top, 1, chart.height);
      fill(chart, chart.rule, chart.left, Math.round(y), chart.width, 1);
      label(chart, timeText(time), x, chart.bottom + 13, 'center');
      label(chart, timeText(time), chart.left - 8, y, 'right');
    }
  label(chart, 'predicted', chart.left + chart.width / 2, chart.bottom + 29, 'center');
  label(chart, 'measured', chart.left - 8, 6, 'right');
}

function drawAgreement(chart, least, most, place) {
  const {pen} = chart;
  outline(pen, [place(least, least), place(2 * least, least), place(most, most / 2), place(most, most),
                place(most / 2, most), place(least, 2 * least)]);
  pen.fillStyle = pen.strokeStyle = chart.faint;
  pen.globalAlpha = 0.1;
  pen.fill();
  outline(pen, [place(least, least), place(most, most)]);
  pen.globalAlpha = 0.6;
  pen.stroke();
}

function drawPoints() {
  const {points, tallies} = figures;
  const predicted = sum(tallies.map((tally) => tally.predicted));
  byId('points-chart').hidden = !points.length;
  if (!points.length) {
    byId('points-note').textContent = 'No task had a prediction before it ran.';
    return;
  }
  byId('points-note').textContent = `${shareText(sum(tallies.map((tally) => tally.close)) / predicted)} of ` +
    `${countText(predicted, 'prediction')} were within a factor of two, which is the grey band.` +
    (points.length < predicted ? ` ${numberText(points.length)} are shown.` : '');
  const scale = (time) => Math.log10(Math.max(SHORTEST_PLOTTED, time));
  const powers = points.flatMap(([, ...times]) => times.map(scale));
  const [low, high] = [Math.min(...powers) - 0.3, Math.max(...powers) + 0.3];
  const chart = beginChart('points-chart', 320, {top: 22, bottom: 38});
  const place = (across, up) => [chart.left + chart.width * (Math.log10(across) - low) / (high - low),
                                 chart.bottom - chart.height * (Math.log10(up) - low) / (high - low)];
  const places = points.map(([, ...times]) => place(...times.map((time) => 10 ** scale(time))));
  drawPointAxes(chart, low, high, place);
  drawAgreement(chart, 10 ** low, 10 ** high, place);
  chart.pen.globalAlpha = 0.55;
  points.forEach(([kernel], i) => {
    chart.pen.beginPath();
    chart.pen.arc(...places[i], 2.5, 0, 2 * Math.PI);
    chart.pen.fillStyle = kernelColour(kernel);
    chart.pen.fill();
  });
  showLegend('points-legend', kernelLegend((kernel) => points.some((point) => point[0] === kernel)));
  offerTips(chart.canvas, (x, y) => {
    const point = points[places.findLastIndex((at) => Math.hypot(at[0] - x, at[1] - y) < 4)];
    return point && [kernelName(point[0]), `predicted ${timeText(point[1])}`, `measured ${timeText(point[2])}`];
  });
}

const kernelCell = (kernel) => swatched(kernelColour(kernel), kernelName(kernel));

function showPath() {
  const {path} = figures;
  byId('path-note').textContent = `The longest chain of dependent work has ${countText(path.tasks, 'task')}` +
    `${path.messages ? ` and ${countText(path.messages, 'message')}` : ''}. It takes ${timeText(path.time)}, or ` +
    `${shareText(Math.min(1, path.time / figures.length))} of the run, and more workers cannot shorten it.`;
  const timeOf = (isCounted) =>
    sum(figures.tallies.filter((tally) => isCounted(tally.kernel)).map((tally) => tally.criticalTime));
  const parts = [
    ...topKernels.map((top) => [kernelColour(top), kernelName(top), timeOf((kernel) => kernel === top)]),
    [GREY, 'other kernels', timeOf((kernel) => !topKernels.includes(kernel))],
    ['var(--ink)', 'messages', path.messageTime],
  ].filter((part) => part[2] > 0);
  for (const [background, , time] of parts)
    Object.assign(byId('path-bar').appendChild(element('div')).style,
                  {background, width: `${100 * time / figures.length}%`});
  showLegend('path-legend', [...parts.map(([colour, name, time]) => [colour, `${name}: ${timeText(time)}`]),
                             ['var(--rule)', 'the rest of the run']]);
  showTable('path-table', ['Kernel', 'Rank', 'Start', 'Time', ''], path.longest.map((task) => [
    kernelCell(task.kernel), task.rank, instantText(task.start, figures.length / 1000), timeText(task.time),
    Object.assign(element('button', '', 'Show'), {onclick: () => revealTask(task)})]));
}

function showKernels() {
  const tallies = [...figures.tallies].sort((a, b) => b.time - a.time);
  const total = sum(tallies.map((tally) => tally.time)) || 1;
  showTable('kernel-table',
    ['Kernel', 'Ran on', 'Tasks', 'Mean', 'Total', 'Share', 'Predicted within 2×', 'On the critical path'],
    tallies.map((tally) => [
      kernelCell(tally.kernel), tally.onGpu ? 'GPU' : 'CPU', numberText(tally.tasks),
      timeText(tally.time / tally.tasks), timeText(tally.time), shareText(tally.time / total),
      tally.predicted ? shareText(tally.close / tally.predicted) : '–', numberText(tally.criticalTasks)]));
}
