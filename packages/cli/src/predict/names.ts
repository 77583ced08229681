import { assert } from '#api/assert.js';
import { localContext, readNameRows } from '#data';
import type { Notices } from '#data/table.js';
import type { Model } from '#predict';
import { columnsOf, knows, rate } from '#predict/kinds/als.js';
import { lookUp } from '#predict/names.js';
import { csvCell } from '#store/csv.js';
import { headerOf, keptCell } from './cells.js';
import type { PredictFlags } from './flags.js';
import { RowProgress } from './progress.js';

interface Lookup {
  readonly header: readonly string[];
  readonly reading: Pick<Parameters<typeof readNameRows>[0], 'of' | 'earlier' | 'isName'>;
  readonly isKnown: (names: readonly string[]) => boolean;
  readonly answer: (names: readonly string[]) => number | undefined;
  /** What is done with names that the model lacks. */
  readonly fallback: string;
}

/** The CSV for a model that looks up the names in each row. */
export async function* namePredictions(
  model: Model<'als' | 'pagerank'>,
  files: string[],
  flags: PredictFlags,
  logger: Notices,
): AsyncGenerator<string> {
  const { header, reading, isKnown, answer, fallback } = lookupOf(model);
  const { rawText, keep = [] } = flags;
  const batches = await readNameRows({ ...flags, files, ...reading }, localContext(logger));
  const progress = new RowProgress(flags.out);
  // The header waits for the first rows, so that a file that cannot be read prints nothing.
  let text = headerOf(keep, header, rawText, logger);
  let unknown = 0;
  try {
    for await (const rows of batches) {
      for (const row of rows) {
        assert(row.length === header.length - 1 + keep.length, 'a row has its names and its kept cells');
        const names = row.slice(0, header.length - 1);
        const isWhole = !names.includes('');
        if (isWhole && !isKnown(names)) unknown++;
        for (const cell of row.slice(names.length)) text += `${keptCell(cell, rawText)},`;
        for (const name of names) text += `${csvCell(name, rawText)},`;
        text += `${(isWhole ? answer(names) : undefined) ?? ''}\n`;
      }
      progress.add(rows.length);
      yield text;
      text = '';
    }
  } finally {
    progress.stop();
  }
  yield text;
  if (unknown > 0) logger.warn(`${fallback}: ${unknown}`);
}

function lookupOf({ kind, result, schema }: Model<'als' | 'pagerank'>): Lookup {
  if (kind === 'pagerank') {
    const isName = (name: string) => Object.hasOwn(result.ranks, name);
    return {
      header: ['vertex', 'rank'],
      reading: { of: 'graph', isName },
      isKnown: ([name]) => isName(name!),
      answer: ([name]) => lookUp(result.ranks, name!),
      fallback: 'left the rank empty for vertices that the model lacks',
    };
  }
  const isName = (name: string) => Object.hasOwn(result.users, name) || Object.hasOwn(result.items, name);
  return {
    header: ['user', 'item', 'prediction'],
    reading: { of: 'ratings', earlier: columnsOf(schema), isName },
    isKnown: ([user, item]) => knows(result, user!, item!),
    answer: ([user, item]) => rate(result, user!, item!),
    fallback: `gave the mean rating${result.userBiases ? ' and any known bias' : ''} to rows with an unknown user or item`,
  };
}
