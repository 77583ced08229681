import { quote } from '#cells';
import type { Notices } from '#data/table.js';
import { csvCell, csvLines } from '#store/csv.js';

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;

/** A cell of `--keep`. A number with a sign is no formula, so it needs no guard. */
export function keptCell(text: string, rawText = false): string {
  return text && csvCell(text, rawText || NUMBER.test(text));
}

/** The kept columns come first. One that has the name of another column gives way. */
export function headerOf(kept: readonly string[], own: readonly string[], rawText = false, logger: Notices): string {
  const taken = new Set(own);
  const names = kept.map((name) => {
    let free = name;
    while (taken.has(free)) free += '_kept';
    if (free !== name) logger.warn(`the kept column ${quote(name)} is headed ${quote(free)}, since its name is taken`);
    taken.add(free);
    return free;
  });
  return csvLines([[...names, ...own]], rawText);
}
