import { recordOf } from '#predict/rules.js';
import { LIST_PARAMS, READING as group } from '../names/list-params.js';
import { choice, defineParams, names, number, paths, text, toggle, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, resultOf, wholeNumber } from '../schema.js';

export const RANKS = recordOf(NOT_NEGATIVE);

const CHANCE = {
  expected: 'a number from 0 to 1',
  accepts: (chance: unknown) => NOT_NEGATIVE.accepts(chance) && Number(chance) <= 1,
};

export const params = defineParams({
  file: paths({ help: 'edge lists or adjacency lists: files, folders or globs' }),
  damping: number(CHANCE, { as: 'd', help: 'the chance of following an edge', default: 0.85 }),
  maxRounds: number(wholeNumber(1), { help: 'the most iterations', default: 200 }),
  tol: number(NOT_NEGATIVE, {
    as: 't',
    help: "stop when the ranks' changes add up to less than this; 0 runs all of --max-rounds",
    default: 1e-9,
  }),
  format: choice(['edges', 'adjacency'], {
    group,
    as: 'format',
    help: '"edges" (default): a source and a target; "adjacency": a vertex and its neighbours',
  }),
  columns: names({ group, as: 'source,target', help: 'the columns of an edge list, by name or position' }),
  weight: text({ group, as: 'column', help: "the column of the edges' weights, by name or position" }),
  undirected: toggle({ group, help: 'each edge counts in both directions' }),
  ...LIST_PARAMS,
  init: value<{ readonly ranks: Readonly<Record<string, number>> }>(resultOf('pagerank', { ranks: RANKS })),
  // Declared so that the refusal can give its reason.
  validate: {
    ...value<never>({
      expected: 'left out: PageRank predicts nothing that held-out rows could test',
      accepts: () => false,
    }),
    form: 'text',
  },
});

/** The parameters of `pagerank`: the flags of `imru train pagerank`, in camelCase. */
export type PageRankParams = Given<typeof params>;
export type Settings = Resolved<typeof params>;
