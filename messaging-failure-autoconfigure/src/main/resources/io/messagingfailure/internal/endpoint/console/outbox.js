// The outbox shows only while a topic's records get nowhere.

const STALLED_MILLIS = 30_000;

const isStalled = ({depth, refused, lastError, oldestWaiting}) =>
  refused > 0 || (depth > 0 && (lastError || new Date(access().now) - new Date(oldestWaiting) > STALLED_MILLIS));

function drawOutbox() {
  const topics = (loaded('outbox').value?.topics ?? []).filter(isStalled);
  const {writes, values} = access();
  byId('outbox-section').hidden = topics.length === 0;
  byId('refused').hidden = !hasRefusals();
  draw(byId('outbox'), [topics, writes, values], () => table(topics, [
    {title: 'Topic', cell: ({topic}) => topic},
    {title: 'Waiting', style: 'number', cell: ({depth}) => number(depth)},
    {title: 'Refused', style: 'number', cell: ({refused}) => number(refused)},
    {title: 'Oldest', cell: ({oldestWaiting}) => oldestWaiting ? time(oldestWaiting) : '–'},
    {title: 'Last error', style: 'wide', cell: ({lastError}) => lastError ? sendError(lastError) : '–'},
    {title: 'Actions', unseen: true, style: 'wide', cell: ({topic, refused}) => refused > 0 && el('div.actions', null,
      retryButton(`the refused records of ${topic}`, '/outbox/retry', {topic}))},
  ]));
  drawLoaded('refused', 'refused', [writes, values], ({items}) => table(items, [
    {title: 'Refused record', cell: ({id}) => id},
    {title: 'Topic', cell: ({topic}) => topic},
    {title: 'Sent', cell: ({sentAt}) => time(sentAt)},
    {title: 'Bytes', style: 'number', cell: ({size}) => number(size)},
    {title: 'Error', style: 'wide', cell: ({error}) => sendError(error)},
    {title: 'Actions', unseen: true, style: 'wide', cell: ({id}) => el('div.actions', null,
      retryButton(`outbox record ${id}`, `/outbox/refused/${id}/retry`),
      writeButton('Discard', () => confirmOutboxDiscard(id), {'aria-label': `Discard outbox record ${id}`, className: 'danger'}))},
  ], 'No record is refused.'));
}

const sendError = ({exceptionType, message}) => [simpleName(exceptionType), access().values && small(message)];

const retryButton = (what, path, body) => writeButton('Retry', () => ask(`Retry ${what}?`,
  notice('', 'Fix the cause first, or Kafka will refuse again.'),
  [{label: 'Retry', style: 'primary', run: () => post(path, body)}]), {'aria-label': `Retry ${what}`});

const confirmOutboxDiscard = id => get(`/outbox/refused/${id}`).then(record => ask(`Discard outbox record ${id}?`, [
  facts([['Topic', record.topic], ['Key', bytes(record.key)], ['Behind it', plural(record.behind, 'record')]]),
  part('Value', bytes(record.value, {block: true})),
  notice('bad', 'It is deleted for good, and later records of its key go out without it.'),
], [{label: 'Discard', style: 'primary bad', run: () => post(`/outbox/refused/${id}/discard`)}]),
({message}) => addCard({title: 'Cannot discard', error: message, over: true}));
