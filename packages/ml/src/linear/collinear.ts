import type { Logger } from '#api';
import { spansOf } from '#predict/preparation.js';
import { dot } from '../matrix.js';
import { listNames } from '../table/features.js';
import type { Layout } from '../table/layout.js';
import type { Basis, Dependence } from './basis.js';

const MAX_NAMED = 20;
/** A column takes part in a dependence if it explains more than this share of it. */
const PART = 1e-7;
const GAPS = Symbol('gaps');

/** Features of one group may determine each other with no fault in the data: a column's categories, or the gap marks. */
function groupsOf({ columns, dims }: Layout): unknown[] {
  const groups = Array<unknown>(dims + 1);
  for (const { column, first, end } of spansOf(columns)) {
    if (column.categories) groups.fill(column, first + 1, end + 1);
    else if (column.flagged) groups[end] = GAPS;
  }
  return groups;
}

/** Column 0 of the basis is the intercept's, and the features follow. */
export function nameCollinear(dependences: readonly Dependence[], basis: Basis, layout: Layout, logger: Logger): void {
  const [names, groups] = [['', ...layout.names()], groupsOf(layout)];
  const lengths = basis.triangle.map((column) => Math.sqrt(dot(column, column)));
  const [baselines, unnamed]: [string[], string[]] = [[], []];
  let named = 0;
  for (const { column, shares } of dependences) {
    const parts = shares.map((share, i) => Math.abs(share) * lengths[i]!);
    const largest = parts.reduce((a, b) => Math.max(a, b), 0);
    const sources = basis.columns.filter((source, i) => source > 0 && parts[i]! > PART * largest);
    const [group, name] = [groups[column], listNames([names[column]!])];
    const others = listNames(sources.map((source) => names[source]!));
    if (group && sources.every((source) => groups[source] === group)) {
      // With no parts at all, only held-out rows have the category.
      if (group !== GAPS && largest > 0) baselines.push(names[column]!);
      else if (sources.length > 0) logger.info(`${name} follows from ${others}: its coefficient is 0`);
    } else if (named++ >= MAX_NAMED) unnamed.push(names[column]!);
    else if (sources.length === 0)
      logger.warn(`the column ${name} is constant, and so collinear with an intercept: its coefficient is 0`);
    else
      logger.warn(`the column ${name} is collinear with ${others}: its coefficient is 0; leave one out, or set --l2`);
  }
  if (unnamed.length > 0)
    logger.warn(`these columns are collinear too, and their coefficients are 0: ${listNames(unnamed)}`);
  if (baselines.length === 1)
    logger.info(`${listNames(baselines)} is the baseline of its column: its coefficient is 0`);
  if (baselines.length > 1)
    logger.info(`${listNames(baselines)} are the baselines of their columns: their coefficients are 0`);
}
