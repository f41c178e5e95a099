// The totals, the findings and the settings.

function showTotals() {
  const {summary, ranks} = figures;
  const [cores, gpus] = [0, 1].map((kind) => sum(ranks.map((rank) => rank.workers[kind])));
  const totals = [
    ['Run', timeText(figures.length)],
    ['Ranks', numberText(ranks.length)],
    ['CPU workers', numberText(cores)],
    gpus && ['GPUs', numberText(gpus)],
    ['Tasks', numberText(summary.tasks)],
    ranks.length > 1 && ['Migrated', numberText(summary.tasks_migrated)],
    [figures.usage.countsGpus ? 'GPUs busy' : 'Busy', shareText(summary.utilisation)],
  ];
  byId('totals').append(...totals.filter(Boolean).map(([name, value]) =>
    element('div', '', element('dt', '', name), element('dd', '', value))));
}

function findingElement(finding) {
  const made = element('div', `finding ${finding.cause}`,
                       element('h2', '', finding.title), element('p', '', finding.text));
  if (finding.settings.length) {
    const variable = finding.settings[0].replace(/^[^=]*/, (name) => name.replace('.', '_').toUpperCase());
    made.append(element('p', 'try', 'Try ', ...finding.settings.map((text) => element('code', '', text)),
                        element('span', 'note', `with --set, in a config file, or as COVEY_${variable}`)));
  }
  return made;
}

function showSummary() {
  document.title = `${figures.name} · Covey report`;
  byId('name').textContent = figures.name;
  showTotals();
  byId('findings').append(...figures.summary.findings.map(findingElement));
  for (const [name, value] of Object.entries(figures.firstRank.settings ?? {}))
    byId('settings').append(element('li', '', `${name}=${value}`));
}
