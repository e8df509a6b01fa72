// Numbers as short text. NaN and the infinities arrive as strings, since JSON lacks them.

const minus = (text) => text.replace(/^-/, "−");

export const whole = (value) => value.toLocaleString("en-US");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

export function number(value, digits = 4) {
  if (value == null) return "–";
  if (typeof value === "string") return value;
  const size = Math.abs(value);
  if (size !== 0 && (size >= 1e7 || size < 1e-3)) {
    return minus(value.toExponential(2).replace(/\.?0+e/, "e"));
  }
  if (size >= 10 ** digits) return minus(whole(Math.round(value)));
  return minus(String(Number(value.toPrecision(digits))));
}

/** How many digits tell the upper half of these ascending values apart, within a card's width. */
export function digitsFor(ascending) {
  const [middle, top] = [ascending[(ascending.length - 1) >> 1], ascending.at(-1)];
  if (!(top > middle)) return 4;
  return Math.max(4, Math.min(8, Math.ceil(Math.log10(Math.abs(top) / (top - middle))) + 1));
}

export const signed = (value, digits = 3) => (value > 0 ? "+" : "") + number(value, digits);

export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;

export function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

/** The least and greatest of the finite values, or null if there are none. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : null;
}

/** How far a value lies along an extent, from 0 to 1. Halving first avoids overflow. */
export const along = (value, [low, high]) =>
  high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
