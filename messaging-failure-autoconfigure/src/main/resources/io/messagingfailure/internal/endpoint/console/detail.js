function letterBadges({state, orphan, overtaken, superseded, holdsKey}) {
  return [
    state !== 'DEAD' && badge(state === 'QUEUED' ? 'Replay queued' : 'Replay begun', 'warn'),
    orphan && badge('No handler reads it', 'bad'),
    overtaken && badge('Overtaken', 'warn'),
    superseded && badge('Superseded'),
    holdsKey && badge('Holds its key', 'warn'),
  ];
}

function drawLetter() {
  const {writes, values} = access();
  drawLoaded('detail-body', 'letter', ['letter', writes, values, state.drafts.has(state.view.letter)], letterView);
}

function letterView(letter) {
  const {id, failure, headers, decoded} = letter;
  const {values} = access();
  const isNews = (text, raw) => text && text !== raw.text;
  return [
    el('div.heading', null, letterBadges(letter), el('div.actions', null,
      writeButton('Replay', () => confirmReplay({ids: id})),
      writeButton(state.drafts.has(id) ? 'Continue editing' : 'Edit', () => edit(letter), {obstacle: !values && 'The value is hidden'}),
      writeButton('Discard', () => confirmDiscard({ids: id}), {className: 'danger'}))),
    !values && hiddenValuesNotice(),
    letter.overtaken && notice('warn', OVERTAKEN),
    failureView(failure),
    facts([
      ['Handler', `${letter.handler} (consumer group ${letter.consumerGroup})`],
      ['Record', [code(origin(letter)), letter.timestamp && [', stamped ', time(letter.timestamp)]]],
      ['Failed', [time(letter.failedAt), ` after ${plural(letter.attempts, 'attempt')}`]],
      ['Key', bytes(letter.key)],
      isNews(decoded?.key, letter.key) && ['Key, as read', code(decoded.key)],
    ]),
    isNews(decoded?.value, letter.value) && letter.value.format !== 'json'
      && part('Value, as the handler reads it', el('pre', {tabIndex: 0}, indent(decoded.value))),
    decoded?.problem && notice('warn', 'The handler cannot read this record now: ', decoded.problem),
    part(letter.originalValue ? 'Value, as edited' : 'Value', bytes(letter.value, {block: true})),
    letter.originalValue && part('Original value', bytes(letter.originalValue, {block: true})),
    headers?.length > 0 && part('Headers', facts(headers.map(({name, value}) => [code(name), bytes(value)]))),
    traceView(failure),
    part('History', facts(letter.history.map(entry => [time(entry.at), happening(entry)]))),
  ];
}

function failureView({chain, message, rootCauseMessage}) {
  return el('div.notice.bad', null, code(chain),
    access().values && [...new Set([message, rootCauseMessage])].filter(Boolean).map(text => el('p.message', null, text)));
}

const traceView = ({stackTrace}) => part(access().values ? 'Stack trace' : 'Stack trace, without messages',
  stackTrace ? el('pre.trace', {tabIndex: 0}, stackTrace) : el('p.muted', null, 'None is kept before a quick first retry.'));

function happening({event, actor, attempts, failure}) {
  return event === 'FAILED'
    ? [`Failed after ${plural(attempts, 'attempt')}: `, code(failure.exceptionType), access().values && small(failure.message)]
    : `${words(event)} by ${actor}`;
}
