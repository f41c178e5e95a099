// Draws the timeline. A lane is a row of the trace, or a folded rank.
//
// A row's blocks come as seven numbers each: nanoseconds since the previous block's end, nanoseconds
// of length, spans, percent busy, kernel, home rank plus 1 (0 for the rank's own), and whether it is
// on the critical path. An arrow is [home, nanoseconds, row id, nanoseconds].

const TIMELINE_MARGINS = {left: 160, right: 8, top: 22, bottom: 0};
const TALLEST_TIMELINE = 620;
const MOST_UNFOLDED_ROWS = 96;
const ARROWS_IN_VIEW = 80;
const FOLDED_COLOUR = '#4f7f96';

function unpackBlocks(numbers) {
  const blocks = [];
  for (let i = 0, end = 0; i < numbers.length; i += 7) {
    const [gap, length, count, busy, kernel, home, isCritical] = numbers.slice(i, i + 7);
    end += gap + length;
    blocks.push({start: (end - length) / 1000, end: end / 1000, count, busy: busy / 100, kernel,
                 home: home - 1, isCritical});
  }
  return blocks;
}

const timeline = {
  from: 0,
  to: figures.length,
  ranks: figures.ranks.map(() => ({rows: [], isFolded: figures.timeline.rows.length > MOST_UNFOLDED_ROWS})),
  rowsById: new Map(),
  lanes: [],
};
for (const row of figures.timeline.rows) {
  row.blocks = unpackBlocks(row.blocks);
  timeline.ranks[row.rank].rows.push(row);
  timeline.rowsById.set(row.id, row);
}

// Gives each rank and each row that shows its `top` and `height`.
function layOutLanes() {
  const room = TALLEST_TIMELINE - TIMELINE_MARGINS.top;
  const rowHeight = clamp(Math.floor(320 / figures.timeline.rows.length), 14, 56);
  const foldedHeight = clamp(Math.floor(room / timeline.ranks.length), 2, 20);
  let top = 0;
  timeline.lanes = [];
  timeline.ranks.forEach((state, rank) => {
    const gap = state.isFolded ? 0 : 4;
    state.top = top += gap;
    for (const row of state.isFolded ? [null] : state.rows) {
      const height = row ? rowHeight : foldedHeight;
      const lane = {rank, row, top, height};
      timeline.lanes.push(lane);
      if (row) row.lane = lane;
      top += height;
    }
    state.height = top - state.top;
    top += gap;
  });
  timeline.height = top + TIMELINE_MARGINS.top;
  byId('lanes-room').style.height = `${timeline.height}px`;
}

const xOfTime = (time) =>
  timeline.chart.left + timeline.chart.width * (time - timeline.from) / (timeline.to - timeline.from);
const timeOfX = (x) =>
  timeline.from + (timeline.to - timeline.from) * (x - timeline.chart.left) / timeline.chart.width;
const yOfTop = (top) => top + timeline.chart.top - timeline.scroll;

// The place of the first block that ends at or after `time`.
function firstBlockFrom(blocks, time) {
  let [low, high] = [0, blocks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (blocks[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function blockColour(row, block) {
  if (row.kind === 'copy') return GREY;
  if (timeline.coloursHomes) return rankColour(block.home < 0 ? row.rank : block.home);
  return kernelColour(block.kernel);
}

// Blocks within one pixel are drawn as one, as dark as they are busy.
function drawRow(chart, {row, top, height}) {
  const y = yOfTop(top) + 1;
  let pixel = null;
  const paint = (block, x, width, opacity) => fill(chart, blockColour(row, block), x, y, width, height - 2,
    timeline.showsPath && !block.isCritical ? 0.18 * opacity : opacity);
  const flush = () => {
    if (!pixel) return;
    const standsOut = timeline.showsPath && pixel.block.isCritical;
    paint(pixel.block, pixel.x, 1, standsOut ? 1 : clamp(pixel.cover, 0.35, 1));
    pixel = null;
  };
  for (let i = firstBlockFrom(row.blocks, timeline.from); row.blocks[i]?.start <= timeline.to; i++) {
    const block = row.blocks[i];
    const left = Math.max(chart.left, xOfTime(block.start));
    const right = Math.min(chart.right, xOfTime(block.end));
    const [x, width] = [Math.round(left), Math.round(right) - Math.round(left)];
    if (pixel?.x !== Math.floor(left) || right - left >= 1) flush();
    if (right - left >= 1) {
      const seam = width >= 4 && block.count === 1 ? 0.6 : 0;
      paint(block, x, width - seam, Math.max(0.35, block.busy));
      nameBlock(chart, row, block, x, y + height / 2 - 1, width);
      continue;
    }
    pixel ??= {block, x: Math.floor(left), cover: 0};
    pixel.cover += (xOfTime(block.end) - xOfTime(block.start)) * block.busy;
    if (block.isCritical) pixel.block = block;
  }
  flush();
}

function nameBlock(chart, row, block, x, y, width) {
  if (width < 30 || block.count > 1 || row.kind === 'copy') return;
  if (timeline.showsPath && !block.isCritical) return;
  const name = kernelName(block.kernel);
  if (chart.pen.measureText(name).width + 10 < width) label(chart, name, x + 5, y, 'left', '#ffffff');
}

// A picture with one pixel for each step, which is far quicker to stretch than to draw again.
function busyStrip(rank) {
  const shares = figures.usage.byRank[rank];
  const strip = Object.assign(element('canvas'), {width: shares.length, height: 1});
  const colour = FOLDED_COLOUR.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  const pixels = Uint8ClampedArray.from(shares.flatMap((share) => [...colour, 2.55 * share]));
  strip.getContext('2d').putImageData(new ImageData(pixels, shares.length), 0, 0);
  return strip;
}

function drawFolded(chart, {rank, top, height}) {
  const strip = timeline.ranks[rank].strip ??= busyStrip(rank);
  const [from, to] = [timeline.from, timeline.to].map((time) => strip.width * time / figures.length);
  chart.pen.imageSmoothingEnabled = false;
  chart.pen.drawImage(strip, from, 0, to - from, 1, chart.left, yOfTop(top), chart.width, height - (height > 5));
}

function drawArrow(pen, [x0, y0], [x1, y1]) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const barb = (turn) => [x1 - 6 * Math.cos(angle + turn), y1 - 6 * Math.sin(angle + turn)];
  outline(pen, [[x0, y0], [x1, y1]]);
  pen.stroke();
  outline(pen, [[x1, y1], barb(0.4), barb(-0.4)]);
  pen.fill();
}

function drawArrows(chart) {
  const arrows = figures.timeline.arrows.filter(([, left, , started]) =>
    started / 1000 >= timeline.from && left / 1000 <= timeline.to);
  const stride = Math.ceil(arrows.length / ARROWS_IN_VIEW);
  const middle = ({top, height}) => yOfTop(top + height / 2);
  const {pen} = chart;
  pen.save();
  pen.beginPath();
  pen.rect(chart.left, chart.top, chart.width, chart.height);
  pen.clip();
  pen.strokeStyle = pen.fillStyle = themed('--ink');
  pen.globalAlpha = 0.6;
  for (let i = 0; i < arrows.length; i += stride) {
    const [home, left, rowId, started] = arrows[i];
    const row = timeline.rowsById.get(rowId);
    const host = timeline.ranks[row.rank];
    drawArrow(pen, [xOfTime(left / 1000), middle(timeline.ranks[home])],
              [xOfTime(started / 1000), middle(host.isFolded ? host : row.lane)]);
  }
  pen.restore();
}

function labelLanes(chart, lanes) {
  const ink = themed('--ink');
  for (const {rank, row, top, height} of lanes) {
    const y = yOfTop(top + height / 2);
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(14 / height)));
    if (row) label(chart, row.name.slice(0, 16), chart.left - 8, y, 'right');
    if (top === timeline.ranks[rank].top && rank % stride === 0)
      label(chart, `${row ? '▾' : '▸'} rank ${rank}`, 0, y, 'left', ink);
  }
}

function drawTimeline() {
  const chart = beginChart('timeline-chart', Math.min(timeline.height, TALLEST_TIMELINE), TIMELINE_MARGINS);
  Object.assign(timeline, {chart, scroll: byId('lanes').scrollTop, showsPath: byId('show-path').checked,
                           coloursHomes: byId('colouring').value === 'home'});
  const lanes = timeline.lanes.filter(({top, height}) =>
    yOfTop(top + height) > chart.top && yOfTop(top) < chart.bottom);
  const well = themed('--well');
  for (const {row, top, height} of lanes)
    fill(chart, well, chart.left, yOfTop(top) + !!row, chart.width, height - 2 * !!row);
  timeAxis(chart, timeline.from, timeline.to);
  for (const lane of lanes) (lane.row ? drawRow : drawFolded)(chart, lane);
  labelLanes(chart, lanes);
  if (byId('show-arrows').checked) drawArrows(chart);
  // Lanes that have scrolled up must not show behind the times.
  chart.pen.clearRect(0, 0, chart.right + TIMELINE_MARGINS.right, chart.top - 4);
  timeAxis({...chart, height: 0}, timeline.from, timeline.to, 9);
}

function showTimelineLegend() {
  const unfolded = timeline.ranks.filter((rank) => !rank.isFolded);
  const ranks = timeline.ranks.length;
  const homes = PALETTE.slice(0, ranks).map((colour, rank) =>
    [colour, ranks > PALETTE.length ? `rank ${rank}, ${rank + PALETTE.length}…` : `rank ${rank}'s tasks`]);
  const entries = !unfolded.length ? [] : byId('colouring').value === 'home' ? homes : kernelLegend();
  if (unfolded.some((rank) => rank.rows.some((row) => row.kind === 'copy'))) entries.push([GREY, 'copies']);
  if (unfolded.length < ranks) entries.push([FOLDED_COLOUR, 'a folded rank: the stronger the colour, the busier']);
  showLegend('timeline-legend', entries);
}
