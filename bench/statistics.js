export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Three significant digits, with thousands marked. */
export function short(value) {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}
