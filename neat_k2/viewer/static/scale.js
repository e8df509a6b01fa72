// Choose an axis's range and ticks.

// Sums and differences of larger values could overflow.
const LARGEST = 1e150;
const OUTLYING = 20;
const MOST_OUTLIERS = 0.25;

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The least and greatest of the finite values, or null if there are none. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high].map((end) => clamp(end, -LARGEST, LARGEST)) : null;
}

/** The extent without the few values that lie so far out that they would flatten all the rest. */
export function robustExtent(values) {
  const ascending = Float64Array.from(new Set(values.filter(Number.isFinite))).sort();
  const last = ascending.length - 1;
  const most = Math.floor(MOST_OUTLIERS * ascending.length);
  if (!most) return extent(ascending);
  const outliers = (from) => {
    for (let count = most; count > 0; count--) {
      const rest = Math.abs(from(last - most) - from(count));
      if (Math.abs(from(count) - from(count - 1)) > OUTLYING * rest) return count;
    }
    return 0;
  };
  const [below, above] = [outliers((at) => ascending[at]), outliers((at) => ascending[last - at])];
  return extent([ascending[below], ascending[last - above]]);
}

/** A range with a little room at both ends, and with some width even for a single value. */
export function padded(range, fraction = 0.05) {
  const [low, high] = range ?? [0, 1];
  const flat = high - low <= 1e-12 * Math.abs(high);
  const room = flat ? Math.abs(high) * 0.1 || 1 : (high - low) * fraction;
  return [low - room, high + room];
}

/** About `count` round values within a range, at least `least` apart. */
function roundValues([low, high], count, least) {
  const rough = Math.max(least, (high - low) / count, Number.MIN_VALUE * 1e20);
  const power = Math.floor(Math.log10(rough));
  const factor = [1, 2, 5, 10].find((each) => each * 10 ** power >= 0.75 * rough);
  const first = Math.ceil(low / (factor * 10 ** power));
  // Read from text, a tick is exactly 0.3 where a product would be 0.30000000000000004.
  const tick = (_, at) => Number(`${(first + at) * factor}e${power}`);
  return Array.from({ length: 2 * count + 2 }, tick).filter((value) => value <= high);
}

/** Maps a range of values to a span of pixels, with `invert` for the way back and `ticks`. */
export function linear([low, high], [start, end], { integers = false } = {}) {
  const place = (value) => start + ((end - start) * (value - low)) / (high - low);
  return Object.assign(place, {
    range: [low, high],
    invert: (pixel) => low + ((high - low) * (pixel - start)) / (end - start),
    ticks(count) {
      const ticks = roundValues([low, high], count, integers ? 1 : 0);
      return ticks.length > 1 ? ticks : roundValues([low, high], 2 * count, integers ? 1 : 0);
    },
  });
}

/** Like `linear` within `unit` of 0, and logarithmic beyond it on both sides. */
export function logarithmic([low, high], pixels, unit) {
  const bend = (value) => Math.asinh(value / unit);
  const straight = linear(padded([bend(low), bend(high)]), pixels);
  const place = (value) => straight(bend(value));
  const power = (value) =>
    Math.sign(value) * Number(`1e${Math.round(Math.log10(Math.abs(value)))}`);
  const ticks = (count) => {
    const even = straight.ticks(count).map((bent) => bent && power(unit * Math.sinh(bent)));
    const powers = [...new Set(even)].filter((value) => value >= low && value <= high);
    return powers.length > 1 ? powers : roundValues([low, high], 3, 0);
  };
  return Object.assign(place, { range: [low, high], ticks });
}
