const OVERTAKEN = 'A later message of its key has or may have taken effect, so a replay could put old state over new.';
const COALESCED = 'That is more than you chose, because a dead letter goes together with those that it was coalesced with.';
const TRIAL = 10;

/** So many ids fit into an address. */
const IDS_IN_A_QUERY = 100;

const leftOut = ({count, reason}) => notice('warn', `${number(count)} left out: ${reason}`);

/** A scope is {ids} or a filter. */
const selectionOf = scope => Object.keys(scope).length ? scope : {all: true};

/** Asks before a replay or a discard, which takes only what its dry run counted. */
async function confirmAction(verb, scope, warning, choices) {
  const counting = el('progress', {'aria-label': 'Dry run'});
  const abandoned = () => !byId('ask').open || !counting.isConnected;
  const conditions = Object.entries(scope).map(describeCondition);
  ask('Counting…', counting, []);
  try {
    const preview = await post(`/${verb.toLowerCase()}`, {...selectionOf(scope), dryRun: true});
    const {count, skipped, dryRunToken} = preview;
    if (abandoned()) return;
    const run = more => {
      byId('ask').close();
      closeDrawer();
      change({selected: []});
      act(verb, {...selectionOf(scope), dryRunToken, ...more});
    };
    ask(count ? `${verb} ${plural(count, 'dead letter')}?` : `Nothing to ${verb.toLowerCase()}`, [
      facts(conditions.length ? conditions : [['Filter', 'none: all dead letters']]),
      el('p.muted', null, 'This was a dry run. Nothing has changed yet.'),
      scope.ids && count > scope.ids.split(', ').length && notice('warn', COALESCED),
      skipped.map(leftOut),
      warning(preview),
    ], choices(preview, run));
  } catch ({message}) {
    if (!abandoned()) ask(`Cannot ${verb.toLowerCase()}`, el('p.error', {role: 'alert'}, message), []);
  }
}

function confirmReplay(scope) {
  const rate = el('input', {type: 'number', name: 'perSecond', min: 1, max: 1_000_000, placeholder: 'no limit'});
  const stops = el('input', {type: 'checkbox', checked: true});
  const steering = () => {
    if (!rate.checkValidity()) throw new Error('The rate must be a whole number from 1 to 1,000,000.');
    return {...(rate.value && {perSecond: rate.valueAsNumber}), keepGoing: !stops.checked};
  };
  confirmAction('Replay', scope, ({count, overtaken, note}) => [
    count > 0 && notice('', note),
    count + overtaken > 1 && [
      el('label', null, 'At most so many a second', rate),
      el('label.choice', null, stops, 'Stop by itself if most fail again'),
    ],
  ], ({count, overtaken}, run) => [
    overtaken > 0 && {
      label: `Replay ${number(count + overtaken)}, with ${number(overtaken)} overtaken`,
      style: 'danger',
      run: () => run({...steering(), includeOvertaken: true}),
    },
    count > TRIAL && {label: 'Try ten', run: () => run({...steering(), limit: TRIAL})},
    count > 0 && {label: `Replay ${number(count)}`, style: 'primary', run: () => run(steering())},
  ]);
}

const confirmDiscard = scope => confirmAction('Discard', scope,
  ({count}) => count > 0 && notice('bad', 'Discarded messages are deleted for good, and keys that they hold go on.'),
  ({count}, run) => [count > 0 && {label: `Discard ${number(count)}`, style: 'primary bad', run}]);

/** Saves the dead letters as one file of JSON lines, or nothing if a page fails. Dismissing its card ends it. */
async function download(scope) {
  const ids = scope.ids?.split(', ') ?? [];
  const selections = ids.length ? [] : [selectionOf(scope)];
  while (ids.length) selections.push({ids: ids.splice(0, IDS_IN_A_QUERY).join()});
  const card = addCard({title: 'Downloading…'});
  const pages = [];
  let count = 0;
  try {
    for (const selection of selections) {
      for (let after = '0'; after;) {
        const answer = await send(pathWith('/export', {...selection, after}), {headers: {'Accept': '*/*'}});
        if (answer.status !== 200) bodyOf(answer);
        if (!cardOf(card)) return;
        pages.push(new Blob([answer.text]));
        count += answer.text.split('\n').length - 1;
        changeCard(card, {title: `Downloading, so far ${number(count)}`});
        after = answer.headers.get('Next-After');
      }
    }
    const href = URL.createObjectURL(new Blob(pages, {type: 'application/jsonl'}));
    el('a', {href, download: 'dead-letters.jsonl'}).click();
    setTimeout(() => URL.revokeObjectURL(href), ANSWER_MILLIS);
    changeCard(card, {title: `Downloaded ${plural(count, 'dead letter')}`, over: true});
  } catch ({message}) {
    changeCard(card, {title: 'The download failed', error: message, over: true});
  }
}
