function drawHeader() {
  const total = loaded('overview').value?.total ?? null;
  byId('total').textContent = total === null ? 'Dead letters' : plural(total, 'dead letter');
  const {value} = loaded('access');
  byId('updated').textContent = value ? `${value.actor} · answered ${clock(value.now)} (${CLOCK.resolvedOptions().timeZone})` : '';
  draw(byId('notices'), [Boolean(value), value?.writes, value?.values], () => value && [
    !value.writes && notice('', 'The console is read-only. Set ', code(ALLOW_WRITES), ' to allow writes.'),
    !value.values && hiddenValuesNotice(),
  ]);
  // The drawer covers the page's banner, so it has one too.
  for (const banner of ['problem', 'detail-problem']) {
    draw(byId(banner), problems(), () => problems().length > 0
      && el('p.error', null, problems().join(' '), ' What you see may be out of date.'));
  }
}

function render() {
  [drawHeader, drawHandlers, drawOutbox, drawFilters, drawChart, drawGroups, drawList, drawAudit, drawActivity, drawDrawer]
    .forEach(region => region());
}

if (window.top === window) {
  byId('refresh').onclick = refresh;
  byId('filters').onsubmit = filterFromForm;
  byId('detail-close').onclick = closeDrawer;
  byId('detail').oncancel = closeDrawer;
  byId('detail').addEventListener('close', () => byId('detail').open || closeDrawer());
  window.onpopstate = () => {
    // A question belongs to the view in which it was asked.
    byId('ask').close();
    show(viewOfAddress());
  };
  window.onbeforeunload = event => void (state.drafts.size > 0 && event.preventDefault());
  document.onvisibilitychange = () => document.hidden || refresh();
  show(viewOfAddress());
  keepRefreshing();
} else {
  document.body.replaceChildren('The console does not run inside a frame.');
}
