const OVERTAKEN = 'A later message of its key has or may have taken effect, so a replay could put old state over new.';
const TRIAL = 10;

/** Opens the dialog. A choice is {label, style, run}, and the dialog stays open with the error if run() throws. */
function ask(title, content, choices) {
  const dialog = byId('ask');
  const error = el('p.error', {role: 'alert'});
  const buttons = choices.filter(Boolean).map(({label, style = '', run}) => button(label, async event => {
    const chosen = event.currentTarget;
    [cancel, ...buttons].forEach(choice => choice.disabled = true);
    try {
      await run();
      if (dialog.contains(error)) dialog.close();
      refresh();
    } catch (failure) {
      if (dialog.open && dialog.contains(error)) error.textContent = failure.message;
      else report(failure.message);
      [cancel, ...buttons].forEach(choice => choice.disabled = false);
      chosen.focus();
    }
  }, {className: style}));
  const cancel = button(buttons.length ? 'Cancel' : 'Close', () => dialog.close());
  dialog.replaceChildren(el('div.stack', null,
    el('h2', {id: 'ask-title'}, title), content, error, el('div.actions', null, cancel, buttons)));
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector('textarea, input') ?? cancel).focus();
}

const showFailure = title => failure => ask(title, el('p.error', {role: 'alert'}, failure.message), []);

/** Asks before a replay or a discard, which takes only what its dry run counted. The scope is {ids} or a filter. */
async function confirmAction(verb, scope, warning, choices) {
  const counting = el('progress', {'aria-label': 'Dry run'});
  const abandoned = () => !byId('ask').open || !counting.isConnected;
  ask('Counting…', counting, []);
  try {
    const selection = Object.keys(scope).length ? scope : {all: true};
    const preview = await post(`/${verb.toLowerCase()}`, {...selection, dryRun: true});
    const {count, skipped} = preview;
    if (abandoned()) return;
    const conditions = Object.entries(scope).map(describeCondition);
    ask(count ? `${verb} ${plural(count, 'dead letter')}?` : `Nothing to ${verb.toLowerCase()}`, [
      facts(conditions.length ? conditions : [['Filter', 'none: all dead letters']]),
      el('p.muted', null, 'This was a dry run. Nothing has changed yet.'),
      skipped.map(({count, reason}) => el('p.notice.warn', null, `${number(count)} left out: ${reason}`)),
      count > 0 && warning(preview),
    ], choices({...selection, dryRunToken: preview.dryRunToken}, preview));
  } catch (failure) {
    if (!abandoned()) showFailure(`Cannot ${verb.toLowerCase()}`)(failure);
  }
}

function confirmReplay(scope) {
  const replay = async selection => follow(await post('/replay', selection));
  confirmAction('Replay', scope, ({note}) => el('p.notice', null, note), (selection, {count, overtaken}) => [
    overtaken > 0 && {
      label: `Replay ${number(count + overtaken)}, with ${number(overtaken)} overtaken`,
      style: 'danger',
      run: () => replay({...selection, includeOvertaken: true}),
    },
    count > TRIAL && {label: 'Try ten', run: () => replay({...selection, limit: TRIAL})},
    count > 0 && {label: `Replay ${number(count)}`, style: 'primary', run: () => replay(selection)},
  ]);
}

function confirmDiscard(scope) {
  const warning = el('p.notice.bad', null, 'Discarded messages are deleted for good, and keys that they hold go on.');
  confirmAction('Discard', scope, () => warning, (selection, {count}) => [count > 0 && {
    label: `Discard ${number(count)}`,
    style: 'primary bad',
    async run() {
      warning.after(el('progress', {'aria-label': 'Discarding'}));
      try {
        const result = await post('/discard', selection);
        actionDone();
        report(`Discarded ${plural(result.count, 'dead letter')}`);
      } finally {
        warning.nextSibling.remove();
      }
    },
  }]);
}

function actionDone() {
  byId('detail').close();
  selected.clear();
}

function card() {
  const box = el('div.stack.tight');
  byId('activity').querySelectorAll('.settled').forEach(old => old.remove());
  byId('activity').append(box);
  return box;
}

const cardHeading = (box, title) => el('div.heading', null,
  el('strong', null, title), el('div.actions', null, button('Dismiss', () => box.remove())));

function report(text) {
  const box = card();
  box.classList.add('settled');
  box.append(cardHeading(box, text));
}

/** Shows a replay's progress until it has finished or is dismissed. */
async function follow({actionId}) {
  actionDone();
  poll(card(), actionId);
}

async function poll(box, actionId) {
  if (!box.isConnected) return;
  try {
    const progress = await get(`/replays/${actionId}`);
    draw(box, progress, () => progressView(box, progress));
    if (progress.finished) {
      box.classList.add('settled');
      return refresh();
    }
  } catch (failure) {
    draw(box, failure.message, () => cardHeading(box, `Replay ${actionId}: ${failure.message}`));
  }
  setTimeout(poll, 700, box, actionId);
}

function progressView(box, {finished, total, queued, retrying, succeeded, failedAgain, cancelled, overtaken}) {
  const others = Object.entries({'failed again': failedAgain, 'skipped as overtaken': overtaken, retrying, queued, cancelled})
    .filter(([, count]) => count).map(([name, count]) => `, ${number(count)} ${name}`);
  return [
    cardHeading(box, finished ? 'Replay finished' : `Replaying ${plural(total, 'dead letter')}`),
    el('progress', {max: total || 1, value: total - queued - retrying, 'aria-label': 'Replay'}),
    el('p', null, `${number(succeeded)} of ${number(total)} succeeded`, others),
  ];
}
