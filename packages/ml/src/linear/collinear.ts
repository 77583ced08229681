import type { Logger } from '#api';
import { preparedNames } from '#predict/preparation.js';
import { dot } from '../matrix.js';
import { listNames } from '../table/features.js';
import type { Layout } from '../table/layout.js';
import type { Basis, Dependence } from './basis.js';

const MAX_NAMED = 20;
/** A column takes part in a dependence if it explains more than this share of it. */
const PART = 1e-7;

/** Column 0 of the basis is the intercept's, and the features follow. */
export function nameCollinear(dependences: readonly Dependence[], basis: Basis, layout: Layout, logger: Logger): void {
  const names = ['', ...layout.names()];
  const owners = [
    undefined,
    ...layout.columns.flatMap((column) => preparedNames([column]).map(() => column.categories && column.name)),
  ];
  const lengths = basis.triangle.map((column) => Math.sqrt(dot(column, column)));
  for (const { column, shares } of dependences.slice(0, MAX_NAMED)) {
    const parts = shares.map((share, i) => Math.abs(share) * lengths[i]!);
    const largest = parts.reduce((a, b) => Math.max(a, b), 0);
    const sources = basis.columns.filter((source, i) => source > 0 && parts[i]! > PART * largest);
    const name = listNames([names[column]!]);
    if (owners[column] !== undefined && sources.every((source) => owners[source] === owners[column])) {
      logger.info(`${name} is the baseline of its column: its coefficient is 0`);
    } else if (sources.length === 0) {
      logger.warn(`the column ${name} is constant, and so collinear with an intercept: its coefficient is 0`);
    } else {
      const others = listNames(sources.map((source) => names[source]!));
      logger.warn(`the column ${name} is collinear with ${others}: its coefficient is 0; leave one out, or set --l2`);
    }
  }
  const rest = dependences.slice(MAX_NAMED).map(({ column }) => names[column]!);
  if (rest.length > 0) logger.warn(`these columns are collinear too, and their coefficients are 0: ${listNames(rest)}`);
}
