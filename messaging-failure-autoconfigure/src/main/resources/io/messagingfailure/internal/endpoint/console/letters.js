const isFiltered = () => Object.keys(state.view.filter).length > 0;

/** Why nothing may be done to all that match, if anything speaks against it. */
const filterObstacle = () => state.view.withheld.length > 0 && 'This link left out a part of its filter';

function drawGroups() {
  const scope = ({id}) => ({...state.view.filter, group: id});
  const obstacle = filterObstacle();
  const named = (verb, group) => ({obstacle, 'aria-label': `${verb} ${causeName(group.rootCauseType, group.frame)}`});
  drawLoaded('groups', 'groups', [access().writes, obstacle], ({items}) => table(items, [
    {title: 'Count', style: 'number.narrow', cell: ({count}) => el('strong', null, number(count))},
    {title: 'Root cause', style: 'wide', cell: group => [
      link(simpleName(group.rootCauseType), () => setFilter(scope(group)), {title: group.rootCauseType}),
      small(group.frame || 'no application frame')]},
    {title: 'Handlers', cell: ({handlers}) => handlers.join(', ')},
    {title: 'First seen', cell: ({firstSeen}) => time(firstSeen)},
    {title: 'Last seen', cell: ({lastSeen}) => time(lastSeen)},
    {title: 'Actions', unseen: true, style: 'wide', cell: group => el('div.actions', null,
      writeButton('Replay', () => confirmReplay(scope(group)), named('Replay', group)),
      writeButton('Discard', () => confirmDiscard(scope(group)), {className: 'danger', ...named('Discard', group)}))},
  ], 'No causes to show.'));
}

const checkbox = ({id}) => el('input', {
  type: 'checkbox', checked: state.selected.includes(id), 'aria-label': `Select ${id}`,
  onchange: event => change({selected: [...state.selected.filter(other => other !== id), ...event.target.checked ? [id] : []]}),
});

function drawList() {
  const matching = loaded('groups').value?.items.reduce((sum, {count}) => sum + count, 0);
  const total = loaded('overview').value?.total;
  const share = isFiltered() && matching !== undefined && total >= matching ? `${number(matching)} of ${number(total)}, ` : '';
  byId('list-note').textContent = `${share}latest first`;
  drawLoaded('list', 'list', [state.selected, isFiltered()], ({items}) => table(items, [
    {title: 'Select', unseen: true, style: 'narrow', cell: checkbox},
    {title: 'Id', cell: ({id}) => link(id, () => openLetter(id), {'aria-label': `Show dead letter ${id}`})},
    {title: 'Failed', cell: ({failedAt}) => time(failedAt)},
    {title: 'Handler', cell: ({handler}) => handler},
    {title: 'Record', cell: letter => code(origin(letter))},
    {title: 'Key', style: 'key', cell: ({key}) => bytes(key)},
    {title: 'Exception', cell: letter => [
      el('span', {title: letter.exceptionType}, simpleName(letter.exceptionType)), ' ', letterBadges(letter)]},
    {title: 'Attempts', style: 'number', cell: ({attempts}) => attempts},
    {title: 'Replays', style: 'number', cell: ({replays}) => replays},
  ], state.view.pages.length ? 'Loading…' : isFiltered() ? 'No dead letter matches the filter.' : 'There are no dead letters.'));
  drawBulk(matching > 0 && Boolean(loaded('list').value));
  drawPager('list', state.view.pages, pages => go({pages}));
}

function drawBulk(anyMatch) {
  const {selected} = state;
  const scope = () => state.selected.length ? {ids: state.selected.join(', ')} : state.view.filter;
  const which = selected.length ? `${selected.length} selected` : isFiltered() ? 'all that match' : 'all';
  const obstacle = !selected.length && filterObstacle();
  draw(byId('bulk'), [which, anyMatch, obstacle, access().writes], () => (anyMatch || selected.length > 0) && [
    selected.length > 0 && button('Clear selection', () => change({selected: []})),
    button(`Download ${which}`, () => download(scope())),
    writeButton(`Replay ${which}`, () => confirmReplay(scope()), {obstacle}),
    writeButton(`Discard ${which}`, () => confirmDiscard(scope()), {obstacle, className: 'danger'}),
  ]);
}

/** The trail has the cursors that led to the page on show. */
function drawPager(name, trail, turnTo) {
  const {value} = loaded(name);
  const next = value?.next;
  // The buttons stay usable while a page loads, so that they keep the focus.
  draw(byId(`${name}-pages`), [trail, next, Boolean(value)], () => (next || trail.length > 0) && [
    el('span.muted', null, `Page ${trail.length + 1}`),
    button('Newer', () => turnTo(trail.slice(0, -1)), {disabled: !trail.length}),
    button('Older', () => next && turnTo([...trail, next]), {disabled: Boolean(value) && !next}),
  ]);
}
