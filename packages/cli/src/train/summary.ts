const DIGITS = 6;

/** Digits before the point are all kept: the centres of a column of timestamps differ only in the last of them. */
export function rounded(value: number): string {
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(DIGITS)));
}

/** Right-aligned columns. Control characters in the user's names are shown, not sent to the terminal. */
export function formatColumns(table: readonly (readonly (string | number)[])[]): string {
  const texts = table.map((cells) => cells.map((cell) => (typeof cell === 'number' ? rounded(cell) : visible(cell))));
  const widths = texts[0]!.map((_, i) => texts.reduce((width, cells) => Math.max(width, cells[i]!.length), 0));
  return texts.map((cells) => cells.map((cell, i) => cell.padStart(widths[i]!)).join('  ')).join('\n');
}

function visible(text: string): string {
  return text.replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
