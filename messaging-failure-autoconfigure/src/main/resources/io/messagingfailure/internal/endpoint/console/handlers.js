const STATE_TONES = {RUNNING: 'good', PAUSED: 'warn', SUSPENDED: 'warn', STOPPED: 'bad', STUCK: 'bad'};

const COMMANDS = {
  Pause: 'It does nothing, retries and replays included, on any instance until someone resumes it.',
  Resume: 'It goes on, or tries again at once, on every instance.',
  Release: 'The messages that still fail become dead letters now. Do this when they are poison, not during an outage.',
};

const WAITS = {
  RETRY: 'Its oldest message has failed and waits for a retry.',
  TURN: 'Its oldest message waits for the handler to come to it.',
  DEAD_LETTER_WRITE: 'Its oldest message has failed for good, and is still to be written as a dead letter.',
  DEAD_LETTER: 'A dead letter holds it until that is replayed or discarded.',
};

const handlerPath = name => `/handlers/${encodeURIComponent(name)}`;

/** Shows this application's handlers, and then the others that the tables have rows of. */
function drawHandlers(reports, overview) {
  const absent = Object.entries(overview.handlers)
    .filter(([, entry]) => entry.state === 'ABSENT')
    .map(([name, entry]) => ({...entry, name, lag: null, oldestWaiting: null}));
  const rows = [...reports, ...absent];
  draw(byId('handlers'), [rows, access.writes], () => table(rows, [
    {title: 'Handler', cell: ({name, topics, topicPattern}) => [
      link(name, () => setFilter({handler: name})), topics && small(`reads ${topicPattern ?? topics.join(', ')}`)]},
    {title: 'State', cell: stateOf},
    {title: 'Lag', style: 'number', cell: ({lag}) => number(lag)},
    {title: 'Inbox', style: 'number', cell: ({inbox}) => number(inbox)},
    {title: 'Dead letters', style: 'number', cell: ({deadLetters}) => number(deadLetters)},
    {title: 'Oldest waiting', cell: ({oldestWaiting: oldest}) => oldest ? [time(oldest.receivedAt), small(origin(oldest))] : '–'},
    {title: 'Actions', unseen: true, cell: handler => handler.state !== 'ABSENT' && commandsOf(handler)},
  ], 'This application has no handlers.'));
}

function stateOf({state, reason, pause, suspended}) {
  return [
    badge(words(state), STATE_TONES[state]),
    small(reason),
    pause && small(`Paused by ${pause.actor}, ${clock(pause.at)}`),
    suspended && state !== 'SUSPENDED' && small('The outage guard has suspended it on an instance'),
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

function askForKey(name) {
  const key = el('input', {autocomplete: 'off'});
  const answer = el('div.stack', {'aria-live': 'polite'});
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const {items} = await get(`${handlerPath(name)}/waiting`, {key: key.value});
      answer.replaceChildren(...items.length ? items.map(waitView) : ['Nothing of this key waits in the inbox.']);
    } catch (failure) {
      answer.replaceChildren(el('p.error', null, failure.message));
    }
  }
  ask(`What does a key of ${name} wait for?`, [
    el('form.stack.tight', {onsubmit}, el('label', null, 'Key', key), el('div.actions', null, el('button', null, 'Look up'))),
    answer,
  ], []);
}

function waitView({reason, head, deadLetterId, behind}) {
  return el('div.stack.tight', null, el('p.notice', null, WAITS[reason]), facts([
    ['Record', code(origin(head))],
    reason === 'RETRY' && ['Next attempt', time(head.dueAt)],
    head.lastFailure && ['Last failure', code(head.lastFailure.exceptionType)],
    deadLetterId && ['Dead letter', link(deadLetterId, () => openDetail(deadLetterId))],
    ['Behind it', plural(behind, 'message')],
  ]));
}
