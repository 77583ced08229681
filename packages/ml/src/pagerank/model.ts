import { readNameRows } from '#data';
import type { ModelKind } from '../model/kind.js';
import { lookUp, toName } from '../names/by-name.js';
import type { Name } from '../names/by-name.js';
import { wholeNumber } from '../schema.js';
import { RANKS } from './params.js';
import type { PageRankResult } from './update.js';

/** It looks vertices up. One that the graph did not have has no rank. */
export const pagerankModel: ModelKind<PageRankResult, Name, number | undefined> = {
  fields: { rows: wholeNumber(1), edges: wholeNumber(0), ranks: RANKS },

  predictor:
    ({ result }) =>
    (rows) =>
      rows.map((row, i) => toName(row, () => `rows[${i}]`)).map((name) => lookUp(result.ranks, name)),

  async predictFiles({ result: { ranks } }, options, context) {
    const isName = (name: string) => Object.hasOwn(ranks, name);
    const batches = await readNameRows({ ...options, files: options.file, of: 'graph', isName }, context);
    async function* lines() {
      let unknown = 0;
      for await (const rows of batches) {
        unknown += rows.filter(([name]) => !isName(name!)).length;
        yield rows.map(([name]) => [name, lookUp(ranks, name!)]);
      }
      if (unknown > 0) context.logger.warn(`left the rank empty for vertices that the model lacks: ${unknown}`);
    }
    return { columns: ['vertex', 'rank'], batches: lines() };
  },
};
