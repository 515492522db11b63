/** A button for a write, which says why when it cannot be used. */
function writeButton(label, onclick, {obstacle, ...properties} = {}) {
  const why = access().writes ? obstacle : `Read-only. Set ${ALLOW_WRITES}`;
  return button(label, onclick, {...properties, ...(why && {disabled: true, title: why})});
}

/** The browser would return the focus to the control that opened a dialog, but a refresh may have replaced that. */
function openDialog(dialog) {
  if (dialog.open) return;
  const refocus = keepFocus(document.activeElement.closest('section, dialog, aside') ?? document.body);
  dialog.onclose = () => {
    const focused = document.activeElement;
    const lost = focused === document.body || dialog.contains(focused);
    if (!dialog.open && lost && !refocus()) byId('refresh').focus({preventScroll: true});
  };
  dialog.showModal();
}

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
    } catch ({message: reason, refused}) {
      const message = refused === false ? `${reason} It may have been done all the same: see the audit trail.` : reason;
      if (dialog.open && dialog.contains(error)) error.textContent = message;
      else addCard({title: message, over: true});
      [cancel, ...buttons].forEach(choice => choice.disabled = false);
      chosen.focus();
    }
    refresh();
  }, {className: style}));
  const cancel = button(buttons.length ? 'Cancel' : 'Close', () => dialog.close());
  dialog.replaceChildren(el('div.stack', null,
    el('h2', {id: 'ask-title'}, title), content, error, el('div.actions', null, cancel, buttons)));
  openDialog(dialog);
  (dialog.querySelector('[autofocus]') ?? cancel).focus();
}

/** The drawer is open exactly while the view names a dead letter or a handler. */
function drawDrawer() {
  const {letter, handler} = state.view;
  if (!letter && !handler) return byId('detail').close();
  byId('detail-title').textContent = letter ? `Dead letter ${letter}` : `Handler ${handler}`;
  if (letter) drawLetter();
  else drawHandlerPage(handler);
  openDialog(byId('detail'));
}
