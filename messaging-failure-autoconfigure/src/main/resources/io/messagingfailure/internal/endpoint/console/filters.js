const FIELDS = ['handler', 'topic', 'exception', 'key', 'header', 'overtaken', 'from', 'to'];
const LABELS = {from: 'From', to: 'Before', keyBase64: 'Key (base64)', group: 'Cause'};
const isTime = (name, value) => (name === 'from' || name === 'to') && !isNaN(new Date(value));
const labelOf = name => LABELS[name] ?? words(name.toUpperCase());

function describeCondition([name, value]) {
  const group = name === 'group' && loaded('groups').value?.items.find(({id}) => id === value);
  if (group) return [labelOf(name), causeName(group.rootCauseType, group.frame)];
  if (name === 'group') return [labelOf(name), loaded('groups').value ? 'one with no dead letters here' : '…'];
  if (name === 'overtaken') return [labelOf(name), {true: 'yes', false: 'no'}[value] ?? value];
  return [labelOf(name), isTime(name, value) ? clock(value) : value];
}

/** A field has whole seconds in the browser's time zone. */
function fieldText(name) {
  const value = state.view.filter[name] ?? '';
  if (!isTime(name, value)) return value;
  const date = new Date(value);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

const fillForm = () => FIELDS.forEach(name => byId('filters').elements[name].value = fieldText(name));

/** A field that was not touched keeps its exact condition, even one that the field cannot show. */
function filterFromForm(event) {
  event.preventDefault();
  const filter = {...state.view.filter};
  for (const name of FIELDS) {
    const field = event.target.elements[name];
    const untouched = el('input', {type: field.type, value: fieldText(name)}).value;
    if (field.value === untouched) continue;
    if (name === 'key') delete filter.keyBase64;
    if (field.value) filter[name] = isTime(name, field.value) ? new Date(field.value).toISOString() : field.value;
    else delete filter[name];
  }
  setFilter(filter);
}

function drawFilters() {
  const {filter, withheld} = state.view;
  const chips = [
    ...Object.entries(filter).map(condition => [condition[0], describeCondition(condition).join(': ')]),
    ...withheld.map(name => [name, `${labelOf(name)}: left out of this link`]),
  ];
  const remove = name => () => setFilter(
    Object.fromEntries(Object.entries(state.view.filter).filter(([other]) => other !== name)),
    state.view.withheld.filter(other => other !== name));
  draw(byId('chips'), chips, () => [
    chips.map(([name, text]) => button(`${text} ×`, remove(name), {'aria-label': `Remove the filter ${text}`})),
    withheld.length > 0 && notice('warn', 'This link was made with a filter that may be confidential, so that was left '
      + 'out, and you see more than its sender did. To act on all that you see, enter the filter or remove its chip.'),
  ]);
  const overview = loaded('overview').value ?? {};
  const suggestions = {handler: overview.handlers, topic: overview.byTopic, exception: overview.byExceptionType};
  for (const [name, counts] of Object.entries(suggestions)) {
    const values = Object.keys(counts ?? {});
    draw(byId(`${name}-names`), values, () => values.map(value => el('option', {value})));
  }
}
