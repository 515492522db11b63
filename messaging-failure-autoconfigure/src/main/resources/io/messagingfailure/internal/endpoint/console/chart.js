const SECONDS_IN = {day: 86_400, hour: 3_600, minute: 60, second: 1, millisecond: 0.001};

function widthOf(bucket) {
  const seconds = (new Date(bucket.to) - new Date(bucket.from)) / 1000;
  const [unit, size] = Object.entries(SECONDS_IN).find(([, size]) => seconds >= size);
  return plural(seconds / size, unit);
}

function drawChart(buckets) {
  byId('chart-note').textContent = buckets.length ? `${widthOf(buckets[0])} to a bar; choose one to zoom in` : '';
  draw(byId('chart'), buckets, () => {
    if (!buckets.length) return el('p.empty', null, 'No failures to show.');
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
  return button(fill, () => setFilter({...filter, from, to}), {title, 'aria-label': title, tabIndex: -1});
}

/** The chart is one tab stop, and the arrow keys move within it. */
function moveBetweenBars(event) {
  const bars = [...event.currentTarget.querySelectorAll('button')];
  bars[bars.indexOf(event.target) + {ArrowLeft: -1, ArrowRight: 1}[event.key]]?.focus();
}
