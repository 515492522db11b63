// Why messages wait: a handler's page, and the search for one key.

const WAITS = {
  RETRY: 'Its oldest message has failed and waits for a retry.',
  TURN: 'Its oldest message waits for the handler to come to it.',
  DEAD_LETTER_WRITE: 'Its oldest message has failed for good, and is still to be written as a dead letter.',
  DEAD_LETTER: 'A dead letter holds it until that is replayed or discarded.',
};

function drawHandlerPage(name) {
  const handler = handlerRows().find(row => row.name === name);
  const {writes, values} = access();
  drawLoaded('detail-body', 'inbox', [handler, state.note, writes, values], ({items, untried, heldKeys}) => handler && [
    el('div.heading', null, el('div', null, stateOf(handler)), commandsOf(handler)),
    state.note && el('p.notice', {role: 'status'}, state.note),
    !values && hiddenValuesNotice(),
    handler.cause && !items.some(({example}) => example.lastFailure.chain === handler.cause.chain)
      && [failureView(handler.cause), traceView(handler.cause)],
    facts([
      ['Lag', `${number(handler.lag)}, with the inbox`],
      ['Failed and waiting', number(items.reduce((sum, {count}) => sum + count, 0))],
      ['Not tried yet', `${number(untried)} in the inbox: they wait for their turn, or for an earlier message of their key`],
      ['Dead letters', deadLettersOf(handler)],
      heldKeys > 0 && ['Held keys', `${number(heldKeys)}, each until its dead letter is replayed or discarded`],
    ]),
    items.map(cause => causeView(handler, cause)),
  ]);
}

function nextTry({state, pause, suspended}, nextTry) {
  if (pause) return 'When the handler is resumed';
  if (suspended || !nextTry) return 'When the outage guard probes, which it does at least every 30 seconds';
  if (state === 'STOPPED' || state === 'STUCK') return 'When the handler runs again';
  return time(nextTry);
}

function causeView(handler, cause) {
  const {count, held, since, example, givenUp} = cause;
  const failure = example.lastFailure;
  const errorCode = failure.chain.match(/\((?:SQL state|HTTP status) \w+\)/g)?.at(-1);
  const name = [causeName(failure.rootCauseType, failure.frame), errorCode].filter(Boolean).join(' ');
  const request = (verb, path, more, warning, style) => writeButton(verb, () => ask(`${verb}: ${plural(count, 'waiting message')}?`, [
    facts([['Handler', handler.name], ['Cause', name]]), notice(style, warning),
  ], [{
    label: verb,
    style: `primary ${style}`,
    async run() {
      const answer = await post(`${handlerPath(handler.name)}/${path}`, {group: cause.id, ...more});
      const when = handler.pause ? 'when it is resumed' : 'as soon as it is free';
      change({note: `${verb}: asked for ${plural(answer.count, 'message')}. The handler does that ${when}.`});
      setTimeout(refresh, 1500);
    },
  }]), {'aria-label': `${verb}: ${name}`, className: style && 'danger', obstacle: givenUp && path === 'retry' && 'Somebody has given up on them'});
  return el('div.stack.tight.cause', null,
    el('div.heading', null, el('h3', null, `${number(count)} × ${name}`), el('div.actions', null,
      request('Try now', 'retry', {}, 'A try before its time uses up no retry.', ''),
      request('Give up', 'give-up', {token: cause.token}, 'They become dead letters, and later messages of their '
        + 'keys get their turn. In an outage, fix the cause instead.', 'bad'))),
    givenUp && notice('warn', 'Somebody has given up on them. They become dead letters as soon as the handler works.'),
    failureView(failure),
    facts([
      ['Waiting since', time(since)],
      ['Latest failure', [time(failure.at), ', of ', code(origin(example))]],
      !givenUp && ['Next try', nextTry(handler, cause.nextTry)],
      held > 0 && ['Out of retries', `${number(held)}, held by the outage guard`],
    ]),
    traceView(failure));
}

function askForKey(name) {
  const key = el('input', {autocomplete: 'off', autofocus: true});
  const answer = el('div.stack', {'aria-live': 'polite'});
  async function onsubmit(event) {
    event.preventDefault();
    const asked = key.value;
    const view = await get(`${handlerPath(name)}/waiting`, {key: asked})
      .then(found => keyView(asked, found), error => placeholder({error}));
    if (asked === key.value) answer.replaceChildren(...nodes([view]));
  }
  ask(`What does a key of ${name} wait for?`, [
    el('form.stack.tight', {onsubmit}, el('label', null, 'Key', key), el('div.actions', null, el('button', null, 'Look up'))),
    answer,
  ], []);
}

const leaving = step => () => {
  byId('ask').close();
  step();
};

function keyView(key, {items, deadLetters, unread, handler}) {
  if (!items.length && !deadLetters && unread === 0) return 'Nothing of this key waits, and it has no dead letters.';
  const waitsFor = handler.pause ? `They wait because ${handler.pause.actor} has paused the handler.`
    : handler.state === 'RUNNING' ? 'They wait for the handler to come to them.'
      : `They wait because the handler is ${words(handler.state).toLowerCase()}. ${handler.reason}`;
  return [
    items.map(waitView),
    deadLetters > 0 && notice('bad', 'This key has ',
      link(plural(deadLetters, 'dead letter'), leaving(() => setFilter({handler: handler.name, key}, []))), '.'),
    unread !== 0 && notice('warn', unread === null ? 'Kafka does not tell what is unread, so records of this key may be. '
      : `Kafka has ${plural(unread, 'unread record')}, and this key may be among them. `, waitsFor),
  ];
}

function waitView({reason, head, deadLetterId, behind}) {
  return el('div.stack.tight', null, notice('', WAITS[reason]), facts([
    ['Record', code(origin(head))],
    reason === 'RETRY' && ['Due', time(head.dueAt)],
    head.lastFailure && ['Last failure', code(head.lastFailure.chain)],
    deadLetterId && ['Dead letter', link(deadLetterId, leaving(() => openLetter(deadLetterId)))],
    ['Behind it', plural(behind, 'message')],
  ]));
}
