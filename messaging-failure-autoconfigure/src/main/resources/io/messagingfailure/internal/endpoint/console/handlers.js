const STATE_TONES = {RUNNING: 'good', PAUSED: 'warn', SUSPENDED: 'warn', STOPPED: 'bad', STUCK: 'bad'};

const COMMANDS = {
  Pause: 'It does nothing, retries and replays included, on any instance until someone resumes it.',
  Resume: 'It goes on, or tries again at once, on every instance.',
  Release: 'The messages that still fail become dead letters now. Do this when they are poison, not during an outage.',
};

/** This application's handlers, and then the others that the tables have rows of. */
function handlerRows() {
  const entries = loaded('overview').value?.handlers ?? {};
  const stale = Boolean(loaded('access').error ?? loaded('handlers').error);
  const absent = Object.entries(entries).filter(([, entry]) => entry.state === 'ABSENT')
    .map(([name, entry]) => ({...entry, name, lag: null, oldestWaiting: null}));
  return [...loaded('handlers').value?.items ?? [], ...absent].map(row => ({...row, stale, orphans: entries[row.name]?.orphans}));
}

function drawHandlers() {
  const rows = handlerRows();
  const isOwn = handler => handler.state !== 'ABSENT';
  drawLoaded('handlers', 'handlers', [rows, access().writes], () => table(rows, [
    {title: 'Handler', style: 'wide', cell: handler => !isOwn(handler) ? handler.name : [
      link(handler.name, () => openHandler(handler.name)), small(`reads ${handler.topicPattern ?? handler.topics.join(', ')}`)]},
    {title: 'State', style: 'wide', cell: handler => [
      stateOf(handler), isOwn(handler) && (handler.cause || handler.suspended || handler.oldestWaiting?.lastFailure)
        && el('small', null, link('Why is it waiting?', () => openHandler(handler.name)))]},
    {title: 'Lag', style: 'number', cell: ({lag}) => number(lag)},
    {title: 'Inbox', style: 'number', cell: ({inbox}) => number(inbox)},
    {title: 'Dead letters', style: 'number', cell: deadLettersOf},
    {title: 'Oldest in the inbox', cell: ({oldestWaiting: oldest}) => oldest ? [time(oldest.receivedAt), small(origin(oldest))] : '–'},
    {title: 'Actions', unseen: true, style: 'wide', cell: handler => isOwn(handler) && commandsOf(handler)},
  ], 'This application has no handlers.'));
}

const deadLettersOf = ({name, deadLetters}) => !deadLetters ? number(deadLetters)
  : link(number(deadLetters), () => setFilter({handler: name}, []), {'aria-label': `${number(deadLetters)} of ${name}`});

function stateOf({state, reason, pause, suspended, stale, orphans}) {
  if (stale) return [badge('Unknown', 'bad'), small(`It was ${words(state).toLowerCase()} at the last answer`)];
  return [
    badge(words(state), STATE_TONES[state]),
    small(reason),
    pause && small(`Paused by ${pause.actor}, ${clock(pause.at)}`),
    suspended && state !== 'SUSPENDED' && small('The outage guard has suspended it on an instance'),
    orphans > 0 && small(`No handler reads ${number(orphans)} of its messages any more`),
  ];
}

function commandsOf({name, state, pause, suspended}) {
  const command = verb => writeButton(verb, () => ask(`${verb} ${name}?`, el('p', null, COMMANDS[verb]), [{
    label: verb,
    style: 'primary',
    async run() {
      await post(`${handlerPath(name)}/${verb.toLowerCase()}`);
      setTimeout(refresh, 1500);
    },
  }]), {'aria-label': `${verb} ${name}`});
  return el('div.actions', null,
    suspended && command('Release'),
    (pause || ['PAUSED', 'SUSPENDED', 'STOPPED'].includes(state)) && command('Resume'),
    !pause && command('Pause'),
    button('Find a key', () => askForKey(name), {'aria-label': `Find a key of ${name}`}));
}
