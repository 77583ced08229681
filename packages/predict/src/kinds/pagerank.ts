import { lookUp, toName } from '../names.js';
import { NOT_NEGATIVE, recordOf, wholeNumber } from '../rules.js';
import type { Kind } from './kind.js';

/** The model that `pagerank` trains. */
export interface PageRankResult {
  /** The edges of an edge list, or the lines of an adjacency list. */
  rows: number;
  edges: number;
  /** By vertex name. They add up to 1. */
  ranks: Record<string, number>;
}

/** It looks vertices up. One that the graph did not have has no rank. */
export const pagerank: Kind<PageRankResult, object> = {
  fields: { rows: wholeNumber(1), edges: wholeNumber(0), ranks: recordOf(NOT_NEGATIVE) },
  conflict: () => undefined,
  predict({ ranks }, _schema, row, index) {
    const name = toName(row, () => `rows[${index}]`);
    return lookUp(ranks, name);
  },
};
