// The cards in the corner. Each follows one action by what the application has recorded of it.

const POLL_MILLIS = 700;
let cardsMade = 0;

function addCard(card) {
  const id = ++cardsMade;
  change({cards: [...state.cards.filter(other => !other.over), {...card, id}]});
  return id;
}

const cardOf = id => state.cards.find(card => card.id === id);
const changeCard = (id, changes) => change({cards: state.cards.map(card => card.id === id ? {...card, ...changes} : card)});
const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** It stays on the card when the application answers again, so it speaks of the request alone. */
const lossOf = ({status, message}) => status ? message : 'No answer came to the request.';

/** Sends a replay or a discard. Its card is there at once, since the answer may take long or never come. */
function act(verb, body) {
  const requestId = newRequestId();
  const id = follow({verb, requestId});
  post(`/${verb.toLowerCase()}`, {...body, requestId}).then(
    ({skipped}) => changeCard(id, {skipped}),
    error => changeCard(id, error.refused ? {title: `${verb} refused`, error: error.message, over: true} : {lost: lossOf(error)}));
}

/** Follows an action by its requestId, or a replay by its actionId, until it is over or dismissed. */
function follow(card) {
  const id = addCard(card);
  poll(id);
  return id;
}

async function poll(id) {
  if (!cardOf(id) || cardOf(id).over) return;
  let {verb, requestId, actionId} = cardOf(id);
  try {
    const entry = verb === 'Discard' || !actionId ? (await get('/audit', {requestId})).items[0] : undefined;
    actionId ??= entry?.actionId;
    const progress = actionId && verb !== 'Discard' ? await get(`/replays/${actionId}`) : undefined;
    const over = progress ? progress.finished : Boolean(entry) && entry.stage !== 'WORKING';
    if (!cardOf(id)?.over) changeCard(id, {entry, actionId, progress, over, error: undefined});
    if (over) return refresh();
  } catch ({message}) {
    if (!cardOf(id)?.over) changeCard(id, {error: message});
  }
  setTimeout(poll, POLL_MILLIS, id);
}

const STOPS = {
  CANCELLED: ['Replay cancelled', 'What it had not tried stays as it was.'],
  FAILING: ['Replay stopped by itself', 'Most of what it tried failed again. The rest stay as they were.'],
  INTERRUPTED: ['Replay interrupted', 'The application did not queue all of it. Replay the rest again.'],
};

/** A stop that came after the last dead letter had begun has changed nothing. */
const stopOf = ({stopped, cancelled}) => (stopped === 'CANCELLED' || cancelled > 0) && STOPS[stopped];

function replayTitle(progress) {
  const {finished, total, succeeded, failedAgain} = progress;
  if (stopOf(progress) && !finished) return 'Replay stopping…';
  if (stopOf(progress)) return stopOf(progress)[0];
  if (!finished) return `Replaying ${plural(total, 'dead letter')}`;
  return !total ? 'Nothing was replayed' : failedAgain && !succeeded ? 'Replay failed' : 'Replay finished';
}

function replayCounts({total, succeeded, failedAgain, overtaken, retrying, queued, cancelled}) {
  const others = {'failed again': failedAgain, 'skipped as overtaken': overtaken, retrying, queued, 'not tried': cancelled};
  return `${number(succeeded)} of ${number(total)} succeeded`
    + Object.entries(others).filter(([, count]) => count).map(([name, count]) => `, ${number(count)} ${name}`).join('');
}

const failedWith = progress => progress.failedWith && small(`Failed again with ${progress.failedWith}`);

function replayView(progress) {
  const share = (tone, count) => {
    const fill = el(`i.${tone}`);
    fill.style.width = `${100 * count / (progress.total || 1)}%`;
    return fill;
  };
  return [
    el('div.meter', null, share('good', progress.succeeded), share('bad', progress.failedAgain),
      share('', progress.cancelled + progress.overtaken)),
    el('p', null, replayCounts(progress)),
    failedWith(progress),
    stopOf(progress) && notice('warn', stopOf(progress)[1]),
    !progress.finished && progress.perSecond && small(`At most ${number(progress.perSecond)} a second`),
    progress.waitsFor.map(obstacle => notice('warn', obstacle)),
  ];
}

const DISCARDS = {WORKING: 'Discarding, so far', DONE: 'Discarded', INTERRUPTED: 'Discard interrupted after'};

function cardTitle({title, verb, entry, progress, lost}) {
  if (title) return title;
  if (progress) return replayTitle(progress);
  if (entry && verb === 'Discard') return `${DISCARDS[entry.stage]} ${plural(entry.count, 'dead letter')}`;
  return lost ? `${verb}: outcome unknown` : `${verb} is starting…`;
}

function cardView(card) {
  const {id, entry, progress, skipped = [], lost, error, over} = card;
  const dismiss = () => change({cards: state.cards.filter(other => other.id !== id)});
  const known = entry || progress;
  return el('div.stack.tight', null,
    el('div.heading', null, el('strong', null, cardTitle(card)), el('div.actions', null,
      progress && !over && progress.stopped !== 'CANCELLED' && cancelButton(progress.actionId),
      button('Dismiss', dismiss))),
    progress ? replayView(progress) : !over && !lost && el('progress', {'aria-label': 'Working'}),
    skipped.map(leftOut),
    lost && small(`${lost} ${known ? 'This is what it has recorded.' : error ? '' : 'It has no record of this action so far.'}`),
    error && el('p.error', null, error));
}

const cancelButton = actionId => writeButton('Cancel replay', () => post(`/replays/${actionId}/cancel`)
  .then(refresh, ({message}) => addCard({title: 'Cancelling failed', error: message, over: true})));

const drawActivity = () => draw(byId('activity'), [state.cards, access().writes], () => state.cards.map(cardView));

function outcomeOf({action, actionId, count, stage, progress}) {
  if (progress) return [
    link(replayTitle(progress), () => follow({verb: 'Replay', actionId}), {'aria-description': 'Shows its progress'}),
    small(replayCounts(progress)), failedWith(progress)];
  if (action === 'RETRY' || action === 'GIVE_UP') return `Asked for ${plural(count, 'waiting message')}`;
  return action === 'DISCARD' ? `${DISCARDS[stage]} ${number(count)}` : count > 0 && number(count);
}

function drawAudit() {
  drawLoaded('audit', 'audit', null, ({items}) => table(items, [
    {title: 'When', cell: ({at}) => time(at)},
    {title: 'Who', cell: ({actor}) => actor},
    {title: 'Action', cell: ({action}) => words(action)},
    {title: 'Target', style: 'wide', cell: ({target}) => code(target)},
    {title: 'Outcome', style: 'wide', cell: outcomeOf},
  ], 'Nobody has done anything yet.'));
  drawPager('audit', state.auditPages, auditPages => {
    change({auditPages});
    load('audit');
  });
}
