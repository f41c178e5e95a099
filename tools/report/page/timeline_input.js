// Zooming, panning, folding and tips on the timeline.

let isTimelineStale = false;

function redrawTimeline() {
  if (isTimelineStale) return;
  isTimelineStale = true;
  requestAnimationFrame(() => {
    isTimelineStale = false;
    drawTimeline();
  });
}

const allowedWidth = (width) => clamp(width, Math.max(0.1, figures.length / 1e9), figures.length);

function setView(from, width) {
  timeline.from = clamp(from, 0, figures.length - allowedWidth(width));
  timeline.to = timeline.from + allowedWidth(width);
  redrawTimeline();
}

// The time `fixed` stays where it is.
function zoom(factor, fixed = (timeline.from + timeline.to) / 2) {
  const width = timeline.to - timeline.from;
  const next = allowedWidth(width / factor);
  setView(fixed - (fixed - timeline.from) * next / width, next);
}

function pan(pixels) {
  const width = timeline.to - timeline.from;
  setView(timeline.from + width * pixels / timeline.chart.width, width);
}

function setFolded(rank, isFolded) {
  timeline.ranks[rank].isFolded = isFolded;
  layOutLanes();
  showTimelineLegend();
  redrawTimeline();
}

function revealTask({rank, start, time}) {
  byId('show-path').checked = true;
  setFolded(rank, false);
  byId('lanes').scrollTop = timeline.ranks[rank].top - TALLEST_TIMELINE / 3;
  setView(start - 3 * time, 7 * time);
  byId('timeline').scrollIntoView({behavior: 'smooth'});
}

function laneAt(y) {
  if (y < timeline.chart.top) return undefined;
  return timeline.lanes.find(({top, height}) => y >= yOfTop(top) && y < yOfTop(top + height));
}

function describeBlock(row, block) {
  const length = block.end - block.start;
  const name = row.kind === 'copy' ? 'copy' : kernelName(block.kernel);
  return [
    block.count > 1 ? `${name} and ${numberText(block.count - 1)} more` : name,
    `${timeText(length)} from ${instantText(block.start, Math.max(length, 0.01) / 10)}`,
    block.count > 1 && `${shareText(block.busy)} busy`,
    `rank ${row.rank}, ${row.name}`,
    block.home >= 0 && `migrated from rank ${block.home}`,
    block.isCritical && 'on the critical path',
  ];
}

function describeTimeline(x, y) {
  const lane = laneAt(y);
  const isOnNames = x < timeline.chart.left;
  timeline.chart.canvas.style.cursor = isOnNames ? 'pointer' : '';
  if (!lane) return null;
  const title = `rank ${lane.rank} on ${figures.ranks[lane.rank].host}`;
  if (isOnNames) return [title, lane.row ? 'Click to fold' : 'Click to unfold'];
  if (!lane.row) {
    const shares = figures.usage.byRank[lane.rank];
    const step = clamp(Math.floor(shares.length * timeOfX(x) / figures.length), 0, shares.length - 1);
    return [title, `${shares[step]}% busy`];
  }
  const {blocks} = lane.row;
  const block = [0, 2].map((slack) => [blocks[firstBlockFrom(blocks, timeOfX(x - slack))], slack])
    .find(([near, slack]) => near?.start <= timeOfX(x + slack))?.[0];
  return block && describeBlock(lane.row, block);
}

function listenToPointer(canvas) {
  let lastX = null;
  canvas.addEventListener('pointerdown', (event) => {
    const lane = laneAt(event.offsetY);
    if (event.offsetX < timeline.chart.left) {
      if (lane) setFolded(lane.rank, !!lane.row);
      return;
    }
    lastX = event.clientX;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener('pointermove', (event) => {
    if (lastX === null) return;
    pan(lastX - event.clientX);
    lastX = event.clientX;
  });
  canvas.addEventListener('lostpointercapture', () => { lastX = null; });
  canvas.addEventListener('dblclick', (event) => {
    if (event.offsetX >= timeline.chart.left) zoom(event.shiftKey ? 1 / 3 : 3, timeOfX(event.offsetX));
  });
  // A plain wheel is left to scroll the page. A pinch arrives with ctrlKey.
  canvas.addEventListener('wheel', (event) => {
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(-event.deltaY / 100, -0.4, 0.4)), timeOfX(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX);
    else return;
    event.preventDefault();
  }, {passive: false});
}

function listenToControls(canvas) {
  const keys = {'+': () => zoom(2), '-': () => zoom(1 / 2), ArrowLeft: () => pan(-100), ArrowRight: () => pan(100)};
  canvas.addEventListener('keydown', (event) => event.ctrlKey || event.metaKey || keys[event.key]?.());
  byId('zoom-in').onclick = keys['+'];
  byId('zoom-out').onclick = keys['-'];
  byId('zoom-all').onclick = () => setView(0, figures.length);
  byId('lanes').onscroll = byId('show-arrows').onchange = byId('show-path').onchange = redrawTimeline;
  byId('colouring').onchange = () => {
    showTimelineLegend();
    redrawTimeline();
  };
}

function setUpTimeline() {
  const canvas = byId('timeline-chart');
  const hasMigrations = figures.summary.tasks_migrated > 0;
  for (const id of ['show-arrows', 'colouring']) byId(id).parentElement.hidden = !hasMigrations;
  byId('colouring').value = hasMigrations && timeline.ranks.length <= PALETTE.length ? 'home' : 'kernel';
  const {grain} = figures.timeline;
  byId('timeline-note').append(
    figures.summary.tasks_migrated > ARROWS_IN_VIEW ? ' Arrows show a sample of the migrations.' : '',
    grain ? ` Short tasks are merged into blocks of up to ${timeText(grain)}; Perfetto shows each one.` : '',
    figures.clockError ? ` Ranks' clocks may differ by ${timeText(figures.clockError)}.` : '');
  layOutLanes();
  showTimelineLegend();
  listenToPointer(canvas);
  listenToControls(canvas);
  offerTips(canvas, describeTimeline);
}
