// Numbers as text. They arrive exact and are rounded here alone. NaN and the infinities arrive as
// strings, since JSON lacks them.

const MOST_DIGITS = 12;

/** JavaScript's way of writing a number, with a true minus sign and commas between thousands. */
const typeset = (text) =>
  text
    .replace(/\d+/, (units) => units.replace(/\B(?=(\d{3})+$)/g, ","))
    .replace("e+", "e")
    .replaceAll("-", "−");

export const whole = (value) => value.toLocaleString("en-US");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

const magnitude = (value) => Math.floor(Math.log10(Math.abs(value)));
const needsExponent = (value) => value !== 0 && (magnitude(value) >= 12 || magnitude(value) < -4);

/** Every digit of a value. */
export function exact(value) {
  if (typeof value !== "number") return value ?? "–";
  return typeset(needsExponent(value) ? value.toExponential() : String(value));
}

/** So many significant digits, but never fewer than all of those before the point. */
function rounded(value, digits) {
  if (value === 0) return "0";
  if (needsExponent(value)) return value.toExponential(digits - 1);
  return value.toFixed(Math.max(0, digits - 1 - magnitude(value)));
}

/** A short figure. It takes more digits rather than pass for a round number, as 0.99996 for 1. */
export function number(value, digits = 4) {
  if (typeof value !== "number") return exact(value);
  const text = rounded(value, digits);
  if (Number(text) === value) return exact(value);
  if (!/(\.0+|^-?\d+00)$/.test(text)) return typeset(text);
  return digits < MOST_DIGITS ? number(value, digits + 1) : `≈${exact(Number(text))}`;
}

/** A function that writes each of these values with as many digits as tell it from the others. */
export function apart(values, least = 4) {
  // Values that agree in all the digits that we ever show differ only by rounding error.
  const cleaned = (value) => Number(value.toPrecision(MOST_DIGITS));
  const ascending = [...new Set(values.filter(Number.isFinite).map(cleaned))].sort((a, b) => a - b);
  const needed = new Map(
    ascending.map((value, at) => {
      const neighbours = [ascending[at - 1], ascending[at + 1]].filter(Number.isFinite);
      let digits = least;
      while (neighbours.some((other) => rounded(other, digits) === rounded(value, digits)))
        digits++;
      return [value, digits];
    }),
  );
  return (value) =>
    number(value, Number.isFinite(value) ? (needed.get(cleaned(value)) ?? least) : least);
}

export const signed = (value, digits = 3) => (value > 0 ? "+" : "") + number(value, digits);

/** "3.71 ± 0.12": a value to the digits that its standard error leaves meaningful. */
export function withError(value, error, write = number) {
  if (!Number.isFinite(value) || !(error > 0)) return write(value);
  const digits = Math.max(1, Math.min(MOST_DIGITS, magnitude(value) - magnitude(error) + 2));
  return `${write(value, digits)} ± ${number(error, 2)}`;
}

export function percent(fraction) {
  if (typeof fraction !== "number") return exact(fraction);
  if (fraction > 0 && fraction < 0.005) return "<1%";
  return fraction >= 0.995 && fraction < 1 ? ">99%" : `${Math.round(100 * fraction)}%`;
}

/** Parents' shares as percentages that add up to 100: the largest remainders are rounded up. */
export function percentages(shares) {
  const units = shares.length > 2 || shares.some((share) => share < 0.01) ? 1000 : 100;
  const counts = shares.map((share) => Math.floor(share * units));
  const remainder = (at) => shares[at] * units - counts[at];
  const spare = units - counts.reduce((sum, count) => sum + count, 0);
  const order = [...shares.keys()].sort((a, b) => remainder(b) - remainder(a));
  for (const at of order.slice(0, spare)) counts[at]++;
  return counts.map((count) => (count ? `${count / (units / 100)}%` : "<0.1%"));
}
