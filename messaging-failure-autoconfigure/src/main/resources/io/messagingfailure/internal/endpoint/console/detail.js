async function openDetail(id) {
  try {
    const letter = await get(`/${encodeURIComponent(id)}`);
    byId('ask').close();
    byId('detail').replaceChildren(detailView(letter));
    if (!byId('detail').open) byId('detail').showModal();
    byId('detail').scrollTop = 0;
  } catch (failure) {
    showFailure(`Cannot show dead letter ${id}`)(failure);
  }
}

const part = (title, ...content) => el('div.stack.tight', null, el('h3', null, title), content);

function letterBadges({state, orphan, overtaken, superseded, holdsKey}) {
  return [
    state !== 'DEAD' && badge(state === 'QUEUED' ? 'Replay queued' : 'Replay retrying', 'warn'),
    orphan && badge('No handler reads it', 'bad'),
    overtaken && badge('Overtaken', 'warn'),
    superseded && badge('Superseded'),
    holdsKey && badge('Holds its key', 'warn'),
  ];
}

function detailView(letter) {
  const {id, failure, headers} = letter;
  return el('div.stack', null,
    el('div.heading', null,
      el('h2', {id: 'detail-title'}, `Dead letter ${id}`),
      letterBadges(letter),
      el('div.actions', null,
        writeButton('Replay', () => confirmReplay({ids: id})),
        writeButton('Edit', () => edit(letter), !access.values && {disabled: true, title: 'The value is hidden'}),
        writeButton('Discard', () => confirmDiscard({ids: id}), {className: 'danger'}),
        button('Close', () => byId('detail').close(), {autofocus: true}))),
    !access.values && hiddenValuesNotice(),
    letter.overtaken && el('p.notice.warn', null, OVERTAKEN),
    el('div.notice.bad', null, code(failure.exceptionType), access.values && el('p', null, failure.message)),
    facts([
      ['Handler', `${letter.handler} (consumer group ${letter.consumerGroup})`],
      ['Record', [code(origin(letter)), letter.timestamp && [', stamped ', time(letter.timestamp)]]],
      ['Failed', [time(letter.failedAt), ` after ${plural(letter.attempts, 'attempt')}`]],
      ['Key', bytes(letter.key)],
    ]),
    part(letter.originalValue ? 'Value, as edited' : 'Value', bytes(letter.value, {block: true})),
    letter.originalValue && part('Original value', bytes(letter.originalValue, {block: true})),
    headers?.length > 0 && part('Headers', facts(headers.map(({name, value}) => [code(name), bytes(value)]))),
    part(access.values ? 'Stack trace' : 'Stack trace, without messages', el('pre.trace', {tabIndex: 0}, failure.stackTrace)),
    letter.history.length > 0 && part('History', facts(letter.history.map(entry => [time(entry.at), happening(entry)]))));
}

function happening({event, actor, attempts, failure}) {
  return event === 'FAILED'
    ? [`Failed after ${plural(attempts, 'attempt')}: `, code(failure.exceptionType), access.values && small(failure.message)]
    : `${words(event)} by ${actor}`;
}

function edit({id, value, overtaken}) {
  // A text area drops carriage returns, which matters everywhere but between the tokens of JSON.
  const binary = value.format === 'binary' || (value.format === 'text' && value.text.includes('\r'));
  const drafts = {
    value: value.text ?? '',
    valueBase64: value.base64 ?? toBase64(value.text ?? ''),
    tombstone: '',
  };
  let mode = value.format === 'null' ? 'tombstone' : binary ? 'valueBase64' : 'value';
  const area = el('textarea', {rows: 14, spellcheck: false, oninput: () => drafts[mode] = area.value});
  const modes = el('select', {onchange: () => choose(modes.value)},
    Object.entries({value: 'Text (UTF-8)', valueBase64: 'Base64', tombstone: 'Null (a tombstone)'})
      .map(([name, label]) => el('option', {value: name}, label)));

  function choose(next) {
    mode = modes.value = next;
    area.value = drafts[mode];
    area.disabled = mode === 'tombstone';
    tidy.hidden = mode !== 'value' || value.format !== 'json';
  }

  const tidy = button('Indent', () => area.value = drafts.value = indent(drafts.value));

  const body = () => ({
    value: {value: drafts.value},
    valueBase64: {valueBase64: drafts.valueBase64.replace(/\s/g, '')},
    tombstone: {tombstone: true},
  })[mode];

  const include = el('input', {type: 'checkbox'});
  const choice = el('label.choice', {hidden: !overtaken}, include, 'Replay it although it is overtaken');

  /** It may have been overtaken since it was opened. The dialog then stays, with the draft and the choice. */
  async function save() {
    const result = await post(`/${id}/edit`, {...body(), includeOvertaken: include.checked});
    if (!result.count) {
      choice.hidden = false;
      throw new Error(`Nothing was changed. ${OVERTAKEN}`);
    }
    follow(result);
  }

  choose(mode);
  ask(`Edit and replay dead letter ${id}?`, [
    el('label', null, 'Send as', modes),
    el('label', null, 'New value', area),
    el('div.actions', null, tidy),
    el('p.notice', null, 'The original value is kept.'),
    choice,
  ], [{label: 'Save and replay', style: 'primary', run: save}]);
}
