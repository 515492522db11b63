// All that the page shows and does derives from this state, and only change() alters it.

const REFRESH_MILLIS = 5_000;

/** These filters may be confidential. The browser's history keeps them, but the address only says that they exist. */
const SECRETS = ['key', 'keyBase64', 'header'];

const state = {
  /** What the address and the history say: the filter, the secrets that a link left out, and what is open. */
  view: {filter: {}, withheld: [], pages: [], letter: null, handler: null},
  auditPages: [],
  /** The ticked ids, of any page of this filter. */
  selected: [],
  /** For each source: the request that it was loaded for, its value, and the error of the last try. */
  loaded: {},
  /** The actions that the corner follows. */
  cards: [],
  /** Unsaved edits, by id. */
  drafts: new Map(),
  /** What was last asked on a handler's page. */
  note: null,
};

function change(changes) {
  Object.assign(state, changes);
  render();
}

const handlerPath = name => `/handlers/${encodeURIComponent(name)}`;
const hasRefusals = () => state.loaded.outbox?.value?.topics.some(({refused}) => refused > 0);
const pageOf = (trail, size) => ({size, ...(trail.length > 0 && {after: trail.at(-1)})});

/** The request that the state calls for from each source, or null. */
const SOURCES = {
  access: () => '/access',
  overview: () => '',
  handlers: () => '/handlers',
  outbox: () => '/outbox',
  refused: () => hasRefusals() ? pathWith('/outbox/refused', {size: 25}) : null,
  timeline: ({view}) => pathWith('/timeline', view.filter),
  groups: ({view}) => pathWith('/groups', view.filter),
  list: ({view}) => pathWith('/list', {...view.filter, ...pageOf(view.pages, 25)}),
  audit: ({auditPages}) => pathWith('/audit', pageOf(auditPages, 10)),
  letter: ({view}) => view.letter && `/${encodeURIComponent(view.letter)}`,
  inbox: ({view}) => view.handler && `${handlerPath(view.handler)}/inbox`,
};

/** What a source has for the present view. What it gave for another is never shown. */
const loaded = name => state.loaded[name]?.request === SOURCES[name](state) ? state.loaded[name] : {};
const access = () => loaded('access').value ?? {writes: false, values: false};

/** The latest request of each source that has not been answered. */
const pending = {};

async function load(name) {
  const request = SOURCES[name](state);
  if (request === null) return;
  const mine = pending[name] = get(request);
  const result = await mine.then(value => ({value}), error => ({error}));
  if (pending[name] !== mine) return;
  delete pending[name];
  const kept = result.error && !result.error.refused && state.loaded[name]?.request === request && state.loaded[name].value;
  change({loaded: {...state.loaded, [name]: {request, ...(kept && {value: kept}), ...result}}});
  if (name === 'outbox') load('refused');
  if (name === 'list' && loaded(name).value?.items.length === 0 && state.view.pages.length > 0) {
    go({pages: state.view.pages.slice(0, -1)}, {replace: true});
  }
}

/** Each source loads on its own, so that one that is slow or fails does not hold back the others. */
const refresh = () => Object.keys(SOURCES).forEach(load);

/** The list holds still while rows are ticked, so that they do not move away under the pointer. */
function keepRefreshing() {
  const due = name => !pending[name] && !(name === 'list' && state.selected.length > 0 && loaded(name).value);
  if (!document.hidden) Object.keys(SOURCES).filter(due).forEach(load);
  setTimeout(keepRefreshing, REFRESH_MILLIS);
}

/** Why what the page shows may be out of date. A refused filter and a missing dead letter are shown in their places. */
const problems = () => [...new Set(Object.keys(SOURCES).map(name => loaded(name).error)
  .filter(error => error && error.status !== 400 && error.status !== 404).map(error => error.message))];

/** What to show in the place of a source that has no value. */
const placeholder = ({error}) => error ? el('p.error', null, error.message) : el('p.empty', null, 'Loading…');

/** Draws a region from a source, and from whatever else it depends on. */
function drawLoaded(region, name, more, build) {
  const {value, error} = loaded(name);
  draw(byId(region), [value ?? error?.message, more], () => value ? build(value) : placeholder({error}));
}

function addressOf({filter, withheld, letter, handler}) {
  const hidden = [...withheld, ...SECRETS.filter(name => name in filter)];
  return '#' + new URLSearchParams([
    ...Object.entries(filter).filter(([name]) => !SECRETS.includes(name)),
    ...hidden.map(name => ['withheld', name]),
    ...Object.entries({letter, open: handler}).filter(([, value]) => value),
  ]);
}

/** A condition that the page does not know is kept, for the endpoint to refuse: dropping it would widen the view. */
function viewOfAddress() {
  if (history.state?.filter && addressOf(history.state) === (location.hash || '#')) return history.state;
  const parameters = new URLSearchParams(location.hash.slice(1));
  const {withheld, letter = null, open = null, ...filter} = Object.fromEntries(parameters);
  return {filter, withheld: parameters.getAll('withheld'), pages: [], letter, handler: open};
}

function show(view) {
  const conditions = ({filter, withheld}) => JSON.stringify([filter, withheld]);
  const before = Object.keys(SOURCES).map(name => SOURCES[name](state));
  const refiltered = conditions(view) !== conditions(state.view);
  change({view, note: null, ...(refiltered && {selected: []})});
  if (refiltered) fillForm();
  Object.keys(SOURCES).filter((name, i) => SOURCES[name](state) !== before[i]).forEach(load);
}

function go(changes, {replace} = {}) {
  const view = {...state.view, ...changes};
  history[replace ? 'replaceState' : 'pushState'](view, '', addressOf(view));
  show(view);
}

/** A secret that a link left out stays missing until it is given, or its chip is removed. */
const setFilter = (filter, withheld = state.view.withheld) =>
  go({filter, withheld: withheld.filter(name => !(name in filter)), pages: [], letter: null, handler: null});
const openLetter = id => go({letter: id, handler: null});
const openHandler = name => go({letter: null, handler: name});
const closeDrawer = () => (state.view.letter || state.view.handler) && go({letter: null, handler: null});
