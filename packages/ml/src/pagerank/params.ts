import { recordOf } from '../names/by-name.js';
import { LIST_RULES } from '../names/list-params.js';
import type { ListParams } from '../names/list-params.js';
import { NOT_NEGATIVE, defineParams, resultOf, wholeNumber } from '../schema.js';

export interface PageRankParams extends ListParams {
  /** What a row is: a source and a target, or a vertex and its neighbours. Default edges. */
  format?: 'edges' | 'adjacency';
  /** The chance of following an edge, not jumping to any vertex. Default 0.85. */
  damping?: number;
  /** The most iterations. Default 200. */
  maxRounds?: number;
  /** It ends once the ranks' absolute changes add up to less than this, so never with 0. Default 1e-9. */
  tol?: number;
  /** An earlier result to start from. */
  init?: { readonly ranks: Readonly<Record<string, number>> };
}

const DEFAULTS = { damping: 0.85, maxRounds: 200, tol: 1e-9 };

export type Settings = PageRankParams & typeof DEFAULTS;

export const RANKS = recordOf(NOT_NEGATIVE);

export const params = defineParams<PageRankParams & { validate?: never }, typeof DEFAULTS>(
  {
    ...LIST_RULES,
    format: { expected: '"edges" or "adjacency"', accepts: (value) => value === 'edges' || value === 'adjacency' },
    damping: {
      expected: 'a number from 0 to 1',
      accepts: (value) => NOT_NEGATIVE.accepts(value) && Number(value) <= 1,
    },
    maxRounds: wholeNumber(1),
    tol: NOT_NEGATIVE,
    init: resultOf('pagerank', { ranks: RANKS }),
    validate: { expected: 'left out: PageRank predicts nothing that held-out rows could test', accepts: () => false },
  },
  DEFAULTS,
);
