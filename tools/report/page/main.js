// Fills the page, and draws its charts again when their size or the theme changes.

function drawCharts() {
  drawTimeline();
  drawUsage();
  drawRanks();
  drawLoad();
  drawTraffic();
  drawPoints();
}

showSummary();
showPath();
showKernels();
setUpTimeline();
drawCharts();
byId('traffic-measure').onchange = drawTraffic;
addEventListener('resize', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
