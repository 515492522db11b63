// Builds the page from nodes and text only: the policy forbids turning a string into markup.

const byId = id => document.getElementById(id);
const nodes = children => children.flat(Infinity).filter(child => child || child === 0);

/** An element, given as "tag.class.class", with its properties, attributes and children. */
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes('-')) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...nodes(children));
  return element;
}

const drawnFrom = new WeakMap();

const controlsOf = region => [...region.querySelectorAll('button, input, summary, [tabindex]')];
const nameOf = control => control.getAttribute('aria-label') ?? control.textContent;

/** Notes which control of a region has the focus, and returns what gives it to that control or its nearest successor. */
function keepFocus(region) {
  const focused = document.activeElement;
  const place = controlsOf(region).indexOf(focused);
  return () => {
    const now = place < 0 ? [] : controlsOf(region);
    const same = now.filter(control => nameOf(control) === nameOf(focused));
    const heir = [same.includes(now[place]) && now[place], same[0], now[place], ...now]
      .find(control => control && !control.disabled);
    heir?.focus({preventScroll: true});
    return Boolean(heir);
  };
}

/** Draws a region again only if its data changed, and keeps its focus and how far its traces are scrolled. */
function draw(region, data, build) {
  const signature = JSON.stringify(data) ?? '';
  if (drawnFrom.get(region) === signature) return;
  drawnFrom.set(region, signature);
  const refocus = keepFocus(region);
  const blocks = () => [...region.querySelectorAll('pre')];
  const scrolled = blocks().map(block => [block.scrollLeft, block.scrollTop]);
  region.replaceChildren(...nodes([build()]));
  blocks().forEach((block, i) => scrolled[i] && block.scrollTo(...scrolled[i]));
  refocus();
}

const button = (label, onclick, properties) => el('button', {type: 'button', onclick, ...properties}, label);
const link = (label, onclick, properties) => button(label, onclick, {className: 'link', ...properties});
const badge = (label, tone = '') => el(`span.badge.${tone}`, null, label);
const small = text => text && el('small', null, text);
const code = text => el('code', null, text);
const notice = (tone, ...content) => el(`p.notice.${tone}`, null, content);
const part = (title, ...content) => el('div.stack.tight', null, el('h3', null, title), content);

/** Each column is {title, cell, style, unseen}. */
function table(rows, columns, ifEmpty) {
  if (!rows.length) return el('p.empty', null, ifEmpty);
  const heading = ({title, style = '', unseen}) =>
    el(`th.${style}`, {scope: 'col'}, unseen ? el('span.unseen', null, title) : title);
  return el('table', null,
    el('thead', null, el('tr', null, columns.map(heading))),
    el('tbody', null, rows.map(row =>
      el('tr', null, columns.map(({title, cell, style = '', unseen}) =>
        el(`td.${style}`, unseen ? null : {'data-title': title}, cell(row)))))));
}

const facts = pairs =>
  el('dl', null, pairs.filter(Boolean).map(([name, value]) => [el('dt', null, name), el('dd', null, value)]));

const number = value => value === null ? 'unknown' : value.toLocaleString('en');
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const simpleName = type => type.split(/[.$]/).pop();
const causeName = (type, frame) => simpleName(type) + (frame && ` at ${frame}`);
const words = constant => constant[0] + constant.slice(1).toLowerCase().replaceAll('_', ' ');
const origin = message => `${message.topic}-${message.partition}@${message.offset}`;

const CLOCK = new Intl.DateTimeFormat('en', {
  month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23',
});
const clock = instant => CLOCK.format(new Date(instant));
const time = instant => el('time', {dateTime: instant, title: instant}, clock(instant));
