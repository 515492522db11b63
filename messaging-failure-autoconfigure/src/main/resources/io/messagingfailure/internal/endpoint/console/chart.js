const SECONDS_IN = {day: 86_400, hour: 3_600, minute: 60, second: 1, millisecond: 0.001};

function widthOf(bucket) {
  const seconds = (new Date(bucket.to) - new Date(bucket.from)) / 1000;
  const [unit, size] = Object.entries(SECONDS_IN).find(([, size]) => seconds >= size);
  return plural(seconds / size, unit);
}

/** The bars have round edges, which may lie outside the filter's times. */
function withinFilter(bucket) {
  const {from = bucket.from, to = bucket.to} = state.view.filter;
  const isBefore = (a, b) => new Date(a) < new Date(b);
  return {...bucket, from: isBefore(bucket.from, from) ? from : bucket.from, to: isBefore(to, bucket.to) ? to : bucket.to};
}

function drawChart() {
  const first = loaded('timeline').value?.items[0];
  byId('chart-note').textContent = first ? `${widthOf(first)} to a bar; choose one to zoom in` : '';
  drawLoaded('chart', 'timeline', state.view.filter, ({items}) => {
    if (!items.length) return el('p.empty', null, 'No failures to show.');
    const buckets = items.map(withinFilter);
    const peak = Math.max(...buckets.map(bucket => bucket.count));
    const bars = el('div.bars', {onkeydown: moveBetweenBars}, buckets.map(bucket => bar(bucket, peak)));
    bars.querySelector('button')?.setAttribute('tabindex', 0);
    return el('figure', null,
      el('div.scale', null, el('span', null, number(peak)), el('span', null, '0')),
      bars,
      el('div.axis', null, time(buckets[0].from), time(buckets.at(-1).to)));
  });
}

function bar({from, to, count}, peak) {
  if (!count) return el('span');
  const fill = el('i');
  fill.style.height = `${100 * count / peak}%`;
  const title = `${plural(count, 'dead letter')} from ${clock(from)}`;
  return button(fill, () => setFilter({...state.view.filter, from, to}), {title, 'aria-label': title, tabIndex: -1});
}

/** The chart is one tab stop, and the arrow keys move within it. */
function moveBetweenBars(event) {
  const bars = [...event.currentTarget.querySelectorAll('button')];
  bars[bars.indexOf(event.target) + {ArrowLeft: -1, ArrowRight: 1}[event.key]]?.focus();
}
