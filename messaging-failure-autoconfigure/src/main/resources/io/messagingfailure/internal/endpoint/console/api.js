// The page is at <endpoint>/console, whatever the base path, the port and the proxy in front.
const ENDPOINT = location.origin + location.pathname.replace(/\/console\/?$/, '');

const ALLOW_WRITES = 'management.endpoint.deadletters.access=unrestricted';

const REFUSALS = {
  401: 'You are not signed in. Reload the page to sign in.',
  403: 'The application refused this: your account lacks the role for it, or your session has ended.',
  405: `Writes are refused. Set ${ALLOW_WRITES} to allow them.`,
};

/** Asking for the access takes no database, so it is what shows first that the application has stopped answering. */
const ACCESS_MILLIS = 10_000;
const ANSWER_MILLIS = 120_000;

/** An error with the status of the answer, or 0 if none came. After one that is not a refusal, a write may have happened. */
const failure = (message, status) => Object.assign(new Error(message), {status, refused: status >= 400 && status < 500});

/** Gives the status, the headers and the whole text of an answer. */
async function send(path, options = {}) {
  const headers = {'Accept': 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...options.headers};
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), path === '/access' ? ACCESS_MILLIS : ANSWER_MILLIS);
  try {
    const response = await fetch(ENDPOINT + path, {...options, headers, redirect: 'manual', signal: patience.signal});
    const status = response.type === 'opaqueredirect' ? 401 : response.status;
    return {status, headers: response.headers, text: await response.text()};
  } catch {
    throw failure('The application does not answer.', 0);
  } finally {
    clearTimeout(timer);
  }
}

function bodyOf({status, text}) {
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    body = null;
  }
  if (status === 200 && body) return body;
  throw failure(REFUSALS[status] ?? body?.message ?? `The application answered with status ${status}.`, status);
}

function pathWith(path, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return query ? `${path}?${query}` : path;
}

const get = async (path, parameters) => bodyOf(await send(pathWith(path, parameters)));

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
