const REFRESH_MILLIS = 10_000;
const FILTERS = ['handler', 'topic', 'exception', 'key', 'from', 'to'];
const isTime = name => name === 'from' || name === 'to';

let filter = {};
const selected = new Set();
const groupNames = new Map();
/** The cursors that led to the page on show, for each paged list. */
const trails = {list: [], audit: []};

function describeCondition([name, value]) {
  if (isTime(name)) return [name === 'from' ? 'From' : 'Before', clock(value)];
  return [words(name.toUpperCase()), name === 'group' ? groupNames.get(value) ?? value : value];
}

/** The address keeps the filter, so that it can be passed on, but not the key, which may be confidential. */
function setFilter(next) {
  const {key, ...shareable} = next;
  history.pushState(null, '', `#${new URLSearchParams(shareable)}`);
  applyFilter(next);
}

function applyFilter(next) {
  filter = next;
  trails.list = [];
  selected.clear();
  for (const name of FILTERS) {
    const value = filter[name] ?? '';
    byId('filters').elements[name].value = value && isTime(name) ? localInput(value) : value;
  }
  refresh();
}

function localInput(instant) {
  const date = new Date(instant);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function filterFromAddress() {
  applyFilter(Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([name, value]) =>
    isTime(name) ? !isNaN(new Date(value)) : name === 'group' || FILTERS.includes(name))));
}

function filterFromForm(event) {
  event.preventDefault();
  const given = [...new FormData(event.target)].filter(([, value]) => value)
    .map(([name, value]) => [name, isTime(name) ? new Date(value).toISOString() : value]);
  setFilter({...(filter.group && {group: filter.group}), ...Object.fromEntries(given)});
}

function drawChips() {
  const chips = Object.entries(filter).map(condition => [condition[0], describeCondition(condition).join(': ')]);
  const without = name => Object.fromEntries(Object.entries(filter).filter(([other]) => other !== name));
  draw(byId('chips'), chips, () => chips.map(([name, text]) =>
    button(`${text} ×`, () => setFilter(without(name)), {'aria-label': `Remove the filter ${text}`})));
}

function drawOverview(overview) {
  const known = overview.total !== null;
  byId('total').textContent = known ? number(overview.total) : '';
  byId('total-label').textContent = !known ? 'Dead letters' : overview.total === 1 ? 'dead letter' : 'dead letters';
  const suggestions = {handler: overview.handlers, topic: overview.byTopic, exception: overview.byExceptionType};
  for (const [name, counts] of Object.entries(suggestions)) {
    const values = Object.keys(counts ?? {});
    draw(byId(`${name}-names`), values, () => values.map(value => el('option', {value})));
  }
}

function drawNotices() {
  draw(byId('notices'), [access.writes, access.values], () => [
    !access.writes && el('p.notice', null, 'The console is read-only. Set ', code(ALLOW_WRITES), ' to allow writes.'),
    !access.values && hiddenValuesNotice(),
  ]);
}

function drawGroups(groups) {
  groups.forEach(({id, rootCauseType, frame}) =>
    groupNames.set(id, simpleName(rootCauseType) + (frame && ` at ${frame}`)));
  const scope = ({id}) => ({...filter, group: id});
  const named = (verb, {id}) => ({'aria-label': `${verb} ${groupNames.get(id)}`});
  draw(byId('groups'), [groups, access.writes], () => table(groups, [
    {title: 'Count', style: 'number.narrow', cell: ({count}) => el('strong', null, number(count))},
    {title: 'Root cause', cell: group => [
      link(simpleName(group.rootCauseType), () => setFilter(scope(group)), {title: group.rootCauseType}),
      small(group.frame || 'no application frame')]},
    {title: 'Handlers', cell: ({handlers}) => handlers.join(', ')},
    {title: 'First seen', cell: ({firstSeen}) => time(firstSeen)},
    {title: 'Last seen', cell: ({lastSeen}) => time(lastSeen)},
    {title: 'Actions', unseen: true, cell: group => el('div.actions', null,
      writeButton('Replay', () => confirmReplay(scope(group)), named('Replay', group)),
      writeButton('Discard', () => confirmDiscard(scope(group)), {className: 'danger', ...named('Discard', group)}))},
  ], 'No groups to show.'));
}

function drawList(page) {
  const letters = page.items;
  [...selected].filter(id => !letters.some(letter => letter.id === id)).forEach(id => selected.delete(id));
  const checkbox = ({id}) => el('input', {
    type: 'checkbox', checked: selected.has(id), 'aria-label': `Select ${id}`,
    onchange() {
      if (!selected.delete(id)) selected.add(id);
      drawList(page);
    },
  });
  const filtered = Object.keys(filter).length > 0;
  draw(byId('list'), [letters, [...selected], filtered], () => table(letters, [
    {title: 'Select', unseen: true, style: 'narrow', cell: checkbox},
    {title: 'Id', cell: ({id}) => link(id, () => openDetail(id), {'aria-label': `Show dead letter ${id}`})},
    {title: 'Failed', cell: ({failedAt}) => time(failedAt)},
    {title: 'Handler', cell: ({handler}) => handler},
    {title: 'Record', cell: letter => code(origin(letter))},
    {title: 'Exception', cell: letter => [
      el('span', {title: letter.exceptionType}, simpleName(letter.exceptionType)), ' ', letterBadges(letter)]},
    {title: 'Attempts', style: 'number', cell: ({attempts}) => attempts},
    {title: 'Replays', style: 'number', cell: ({replays}) => replays},
  ], filtered ? 'No dead letter matches the filter.' : 'There are no dead letters.'));

  const scope = () => selected.size ? {ids: [...selected].join(', ')} : filter;
  const which = selected.size ? `${selected.size} selected` : filtered ? 'all that match' : 'all';
  draw(byId('bulk'), [which, letters.length > 0, access.writes], () => letters.length > 0 && [
    writeButton(`Replay ${which}`, () => confirmReplay(scope())),
    writeButton(`Discard ${which}`, () => confirmDiscard(scope()), {className: 'danger'}),
  ]);
  drawPager('list', page.next);
}

function drawAudit({items, next}) {
  const onDeadLetters = action => ['REPLAY', 'EDIT', 'DISCARD'].includes(action);
  draw(byId('audit'), items, () => table(items, [
    {title: 'When', cell: ({at}) => time(at)},
    {title: 'Who', cell: ({actor}) => actor},
    {title: 'Action', cell: ({action}) => words(action)},
    {title: 'Target', cell: ({target}) => code(target)},
    {title: 'Dead letters', style: 'number', cell: ({action, count}) => onDeadLetters(action) && number(count)},
    {title: 'Progress', unseen: true, style: 'number', cell: entry => entry.action === 'REPLAY'
      && link('Progress', () => poll(card(), entry.actionId), {'aria-label': `Progress of replay ${entry.actionId}`})},
  ], 'Nobody has done anything yet.'));
  drawPager('audit', next);
}

function drawPager(name, next) {
  const trail = trails[name];
  const turn = to => () => {
    trails[name] = to;
    refresh();
  };
  draw(byId(`${name}-pages`), [trail, next], () => (next || trail.length > 0) && [
    el('span.muted', null, `Page ${trail.length + 1}`),
    button('Newer', turn(trail.slice(0, -1)), {disabled: !trail.length}),
    button('Older', turn([...trail, next]), {disabled: !next}),
  ]);
}

let round = 0;
let timer;

/** Loads every part on its own, so that one that is slow or fails does not hold back the others. */
async function refresh() {
  const mine = ++round;
  clearTimeout(timer);
  const current = show => data => mine === round && show(data);
  const page = (name, size) => ({size, ...(trails[name].length > 0 && {after: trails[name].at(-1)})});
  const problems = new Set();
  const note = failure => problems.add(failure.message);
  try {
    access = await get('/access');
    drawNotices();
    const overview = get('');
    await Promise.all([
      overview.then(current(drawOverview)),
      Promise.all([get('/handlers'), overview]).then(current(([{items}, counts]) => drawHandlers(items, counts))),
      get('/timeline', filter).then(current(({items}) => drawChart(items))),
      get('/groups', filter).then(current(({items}) => drawGroups(items))).finally(drawChips),
      get('/list', {...filter, ...page('list', 25)}).then(current(drawList)),
      get('/audit', page('audit', 10)).then(current(drawAudit)),
    ].map(loading => loading.catch(note)));
  } catch (failure) {
    note(failure);
  }
  if (mine !== round) return;
  draw(byId('problem'), [...problems], () => problems.size > 0
    && el('p.error', null, [...problems].join(' '), ' What you see may be out of date.'));
  if (!problems.size) {
    byId('updated').textContent = `${access.actor} · updated ${clock(access.now)} (${CLOCK.resolvedOptions().timeZone})`;
  }
  timer = setTimeout(refreshIfWatched, REFRESH_MILLIS);
}

/** It holds still while rows are selected, so that they do not move away under the pointer. */
function refreshIfWatched() {
  if (document.hidden || selected.size) timer = setTimeout(refreshIfWatched, 1000);
  else refresh();
}

if (window.top === window) {
  byId('refresh').onclick = refresh;
  byId('filters').onsubmit = filterFromForm;
  window.onpopstate = filterFromAddress;
  filterFromAddress();
} else {
  document.body.replaceChildren('The console does not run inside a frame.');
}
