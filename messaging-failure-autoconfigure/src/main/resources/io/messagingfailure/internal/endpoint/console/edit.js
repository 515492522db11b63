// A draft is one text, in the encoding value or valueBase64. It lasts until it is saved or reverted.

const ENCODINGS = {value: 'Text (UTF-8)', valueBase64: 'Base64', tombstone: 'Null (a tombstone)'};

/** A text area drops carriage returns, which matters everywhere but between the tokens of JSON. */
const fitsTextArea = text => !text.includes('\r') || isJson(text);

function draftOf({value, edits}) {
  const binary = value.format === 'binary' || !fitsTextArea(value.text ?? '');
  const text = binary ? value.base64 ?? toBase64(value.text) : value.text ?? '';
  return {encoding: binary ? 'valueBase64' : 'value', text, tombstone: value.format === 'null', edits};
}

/** Throws if that would change the bytes. */
function recoded(draft, encoding) {
  if (encoding === draft.encoding) return draft.text;
  if (encoding === 'valueBase64') return toBase64(draft.text);
  const text = fromBase64(draft.text);
  if (text === null || !fitsTextArea(text)) throw new Error('This cannot be edited as text: it is not UTF-8, or has carriage returns that a text field would drop.');
  return text;
}

const conflictView = conflict => conflict
  && part(`${conflict.actor} has saved this meanwhile. Save again to replace it`, bytes(conflict.value, {block: true}));

function edit(letter) {
  const {id} = letter;
  const draft = () => state.drafts.get(id) ?? draftOf(letter);
  const forget = () => change({drafts: new Map([...state.drafts].filter(([other]) => other !== id))});
  const keep = changes => change({drafts: new Map(state.drafts).set(id, {...draft(), ...changes})});
  const area = el('textarea', {rows: 14, spellcheck: false, autofocus: true, oninput: () => keep({text: area.value})});
  const modes = el('select', {onchange: () => redraw(() => keep(modes.value === 'tombstone'
      ? {tombstone: true} : {tombstone: false, encoding: modes.value, text: recoded(draft(), modes.value)}))},
    Object.entries(ENCODINGS).map(([name, label]) => el('option', {value: name}, label)));
  const tidy = button('Indent', () => redraw(() => keep({text: indent(draft().text)})));
  const mishap = el('div.stack.tight', {role: 'alert'});
  const include = el('input', {type: 'checkbox'});
  const choice = el('label.choice', {hidden: !letter.overtaken}, include, 'Replay it although it is overtaken');

  function redraw(step) {
    try {
      step();
      mishap.replaceChildren(...nodes([conflictView(draft().conflict)]));
    } catch ({message}) {
      mishap.replaceChildren(el('p.error', null, message));
    }
    const {encoding, text, tombstone} = draft();
    modes.value = tombstone ? 'tombstone' : encoding;
    area.value = text;
    area.disabled = tombstone;
    tidy.hidden = modes.value !== 'value' || letter.value.format !== 'json';
  }

  /** Shows what another operator has saved. Saving again then replaces that knowingly. */
  async function showConflict() {
    const now = await get(`/${id}`);
    if (now.edits === draft().edits) return;
    const {actor} = now.history.findLast(({event}) => event === 'EDITED');
    letter = now;
    redraw(() => keep({edits: now.edits, conflict: {actor, value: now.value}}));
  }

  /** Unless the edit is known to be stored, its draft stays. */
  async function save() {
    const {encoding, text, tombstone, edits} = draft();
    const value = tombstone ? {tombstone} : {[encoding]: encoding === 'value' ? text : text.replace(/\s/g, '')};
    const requestId = newRequestId();
    const result = await post(`/${id}/edit`, {...value, edits, requestId, includeOvertaken: include.checked}).catch(async error => {
      if (error.status === 409) await showConflict();
      if (error.refused) throw error;
      return {lost: lossOf(error)};
    });
    if (result.count === 0) {
      choice.hidden = false;
      throw new Error(`Nothing was changed. ${OVERTAKEN}`);
    }
    if (!result.lost) forget();
    byId('ask').close();
    closeDrawer();
    follow({verb: 'Edit', requestId, actionId: result.actionId, lost: result.lost});
  }

  redraw(() => {});
  ask(`Edit and replay dead letter ${id}?`, [
    el('label', null, 'Send as', modes),
    el('label', null, 'New value', area),
    el('div.actions', null, button('Revert', () => redraw(forget)), tidy),
    mishap,
    notice('', 'The original value is kept, and so is your draft if you close this dialog.'),
    choice,
  ], [{label: 'Save and replay', style: 'primary', run: save}]);
}
