// A payload is shown and sent as text, never as parsed numbers or objects, so nothing in it is rounded or reordered.

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Changes only the white space between the tokens of JSON text, and nothing in other text. */
function indent(json) {
  if (!isJson(json)) return json;
  let depth = 0;
  const line = () => '\n' + '  '.repeat(Math.min(Math.max(depth, 0), 40));
  return json.match(JSON_TOKEN).map(token => {
    switch (token) {
      case '{': case '[': depth++; return token + line();
      case '}': case ']': depth--; return line() + token;
      case ',': return token + line();
      case ':': return ': ';
      default: return token;
    }
  }).join('');
}

const toBase64 = text => btoa(Array.from(new TextEncoder().encode(text), byte => String.fromCharCode(byte)).join(''));

/** The text, or null if this is not the Base64 of UTF-8. */
function fromBase64(base64) {
  try {
    const data = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
    return new TextDecoder('utf-8', {fatal: true, ignoreBOM: true}).decode(data);
  } catch {
    return null;
  }
}

function hiddenValuesNotice() {
  const remedy = access().showValues === 'WHEN_AUTHORIZED'
    ? ['Sign in with a role from ', code('management.endpoint.deadletters.roles'), ' to see them.']
    : ['Set ', code('management.endpoint.deadletters.show-values'), ' to ', code('always'), ' or ',
      code('when-authorized'), ' to see them.'];
  return el('p.notice', null, 'Payloads, keys, headers and exception messages are hidden. ', remedy);
}

/** Shows a key, a value or a header's value, inline or as a block. */
function bytes(value, {block} = {}) {
  const remark = text => el('span.muted', null, text);
  if (['hidden', 'null', 'long'].includes(value.format)) return remark(value.format);
  if (value.size === 0) return remark('empty');
  const text = block && value.format === 'json' ? indent(value.text) : value.text ?? value.base64;
  const format = {json: 'JSON', text: 'text', binary: 'binary, as base64'}[value.format];
  return block
    ? [el('pre', {tabIndex: 0}, text), small(`${plural(value.size, 'byte')} of ${format}`)]
    : [code(text), value.format === 'binary' && remark(' (base64)')];
}
