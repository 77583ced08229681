export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A few significant digits, with thousands marked. */
export function short(value, digits = 3) {
  return value.toLocaleString('en-US', { maximumSignificantDigits: digits });
}
