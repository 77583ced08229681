import type { KMeansResult } from '#ml';

const DIGITS = 6;

export function formatCenters({ rows, features, centers, sizes, inertia }: KMeansResult): string {
  const table = [
    ['cluster', 'size', ...features],
    ...centers.map((center, i) => [String(i), String(sizes[i]), ...center.map(rounded)]),
  ];
  const widths = table[0]!.map((_, column) => Math.max(...table.map((cells) => cells[column]!.length)));
  const lines = table.map((cells) => cells.map((cell, column) => cell.padStart(widths[column]!)).join('  '));
  return `${lines.join('\n')}\n\n${rows} rows, inertia ${rounded(inertia)}`;
}

// Digits before the point are all kept: the centres of a column of timestamps differ only in the last of them.
function rounded(value: number): string {
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(DIGITS)));
}
