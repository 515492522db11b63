// The page is at <endpoint>/console, whatever the base path, the port and the proxy in front.
const ENDPOINT = location.origin + location.pathname.replace(/\/console\/?$/, '');

const ALLOW_WRITES = 'management.endpoint.deadletters.access=unrestricted';

const REFUSALS = {
  401: 'You are not signed in. Reload the page to sign in.',
  403: 'The application refused this: your account lacks the role for it, or your session has ended.',
  405: `Writes are refused. Set ${ALLOW_WRITES} to allow them.`,
};

/** What the user may do, as the endpoint last said. */
let access = {writes: false, values: false};

async function send(path, options = {}) {
  const headers = {'Accept': 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...options.headers};
  try {
    return await fetch(ENDPOINT + path, {...options, headers, redirect: 'manual'});
  } catch {
    throw new Error('The application does not answer.');
  }
}

async function bodyOf(response) {
  const status = response.type === 'opaqueredirect' ? 401 : response.status;
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Error(REFUSALS[status] ?? body?.message ?? `The application answered with status ${status}.`);
}

async function get(path, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return bodyOf(await send(query ? `${path}?${query}` : path));
}

/** Spring Security wants the cookie's plain token under csrf.spa(), and the request's masked one otherwise. */
function csrfHeaders(csrf) {
  if (!csrf) return [{}];
  const cookie = csrf.header === 'X-XSRF-TOKEN' && document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return [cookie, csrf.token].filter(Boolean).map(token => ({[csrf.header]: token}));
}

async function post(path, body = {}) {
  let response;
  for (const csrf of csrfHeaders((await get('/access')).csrf)) {
    const headers = {'Content-Type': 'application/json', ...csrf};
    response = await send(path, {method: 'POST', headers, body: JSON.stringify(body)});
    if (response.status !== 403) break;
  }
  return bodyOf(response);
}

/** A button for a write, which says why when it cannot be used. */
const writeButton = (label, onclick, properties) => button(label, onclick,
  {...properties, ...(!access.writes && {disabled: true, title: `Read-only. Set ${ALLOW_WRITES}`})});
