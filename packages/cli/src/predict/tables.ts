import { availableParallelism } from 'node:os';
import { localContext, planTable } from '#data';
import type { TablePart } from '#data';
import { expandFiles } from '#data/expand-files.js';
import type { Reading } from '#data/table-writer.js';
import type { Notices } from '#data/table.js';
import type { TableModel } from '#ml/explain/explainer.js';
import { blockingFiles } from './blocking-files.js';
import { headerOf } from './cells.js';
import type { PredictFlags } from './flags.js';
import { RowProgress } from './progress.js';
import { TableLines } from './table-lines.js';
import type { PartLines } from './table-lines.js';
import { Threads } from './threads.js';

/** A thread takes about as long to start as this much CSV takes to score. */
const BYTES_FOR_A_THREAD = 2_000_000;
/** A part's lines are held in memory until those before them are written. */
const BYTES_IN_A_PART = 8_000_000;
/** How many times longer a row takes when its trees are explained. */
const TREE_SHAP_COST = 50;

/** The CSV for a model of tables. */
export async function* tablePredictions(
  { kind, result, schema }: TableModel,
  files: string[],
  { out, explain = false, rawText = false, threads: given, ...reading }: PredictFlags,
  logger: Notices,
): AsyncGenerator<string | Uint8Array> {
  const options = { model: { kind, result, schema }, explain, rawText };
  const lines = new TableLines(options);
  const { scorer } = lines;
  // A model with many classes, or with contributions, writes more than it reads.
  const bytes = (await sizeOf(files)) * Math.max(1, lines.header.length / scorer.schema.featureCount);
  const work = bytes * (explain && kind === 'gbt' ? TREE_SHAP_COST : 1);
  const count = given ?? Math.max(1, Math.min(availableParallelism(), Math.floor(work / BYTES_FOR_A_THREAD)));
  const partCount = count * Math.max(count > 1 ? 2 : 1, Math.ceil(bytes / BYTES_IN_A_PART / count));

  const progress = new RowProgress(out);
  const onRows = (rows: number) => progress.add(rows);
  // They start while the files are planned.
  const threads = count > 1 ? new Threads(count, options, onRows) : undefined;
  let dropped = 0;
  let finished = false;
  try {
    const parts = await planTable(
      { ...reading, files, schema: scorer.schema },
      { ...localContext(logger, partCount), files: blockingFiles },
    );
    progress.total = parts.reduce((rows, part) => rows + part.rows, 0);
    // The header waits for the first rows, so that a file that cannot be read prints nothing.
    let header = headerOf((parts[0] as Reading).keep, lines.header, rawText, logger);
    const linesOf = (part: TablePart) => threads?.linesOf(part) ?? lines.ofPart(part, onRows);
    for await (const part of inOrder(parts, threads ? 2 * count : 1, linesOf)) {
      yield header;
      header = '';
      yield Buffer.concat(part.chunks);
      dropped += part.dropped;
    }
    finished = true;
  } finally {
    progress.stop(finished && work >= 2 * BYTES_FOR_A_THREAD);
    threads?.close();
  }
  if (dropped > 0) logger.warn(`rows that lack a value in a used column have an empty prediction: ${dropped}`);
}

async function sizeOf(files: readonly string[]): Promise<number> {
  let bytes = 0;
  for (const path of await expandFiles(files, blockingFiles)) bytes += await blockingFiles.size(path);
  return bytes;
}

/** At most `window` parts are under way or waiting. Of several faults, the first in the files is the one reported. */
async function* inOrder(
  parts: readonly TablePart[],
  window: number,
  start: (part: TablePart) => Promise<PartLines>,
): AsyncGenerator<PartLines> {
  const started: Promise<PartLines>[] = [];
  for (const part of parts) {
    const lines = start(part);
    lines.catch(() => {});
    if (started.push(lines) >= window) yield await started.shift()!;
  }
  for (const lines of started) yield await lines;
}
