import { InputError } from '#api/errors.js';
import { rowPositions, scanTable } from '#data';
import type { Table, TablePart } from '#data';
import { explainerOf } from '#ml/explain/explainer.js';
import type { Explainer, TableModel } from '#ml/explain/explainer.js';
import { decide, scorerOf } from '#predict/scorer.js';
import type { Scorer } from '#predict/scorer.js';
import { csvCell } from '#store/csv.js';
import { blockingFiles } from './blocking-files.js';
import { keptCell } from './cells.js';

/** What a thread needs to write lines. */
export interface LineOptions {
  readonly model: Pick<TableModel, 'kind' | 'result' | 'schema'>;
  readonly explain: boolean;
  readonly rawText: boolean;
}

/** The lines of one part. */
export interface PartLines {
  readonly chunks: Uint8Array<ArrayBuffer>[];
  readonly dropped: number;
}

/** A batch's values and cells stay in the processor's cache. */
const BATCH_VALUES = 32_768;
const MAX_BATCH_ROWS = 1024;
const MAX_CONTRIBUTIONS = 100_000;

/** Scores rows, and writes them as lines of CSV. */
export class TableLines {
  readonly scorer: Scorer;
  readonly header: readonly string[];
  private readonly explainer?: Explainer;
  private readonly classCells: Map<unknown, string>;

  constructor(private readonly options: LineOptions) {
    const { task, classes = [], outputs } = (this.scorer = scorerOf(options.model));
    this.classCells = new Map(classes.map((label) => [label, csvCell(label, options.rawText)]));
    const header = [task === 'cluster' ? 'cluster' : 'prediction', ...classes.map((label) => `probability_${label}`)];
    this.header = header;
    if (!options.explain) return;
    const { columns } = (this.explainer = explainerOf(options.model as TableModel));
    const suffixes = task === 'classify' && outputs > 1 ? classes.map((label) => `_${label}`) : [''];
    if (suffixes.length * columns.length > MAX_CONTRIBUTIONS) {
      const wanted = suffixes.length * columns.length;
      throw new InputError(
        `--explain would add ${wanted} columns, and takes at most ${MAX_CONTRIBUTIONS}; leave it out`,
      );
    }
    this.header = header.concat(
      suffixes.flatMap((suffix) => [`base${suffix}`, ...columns.map((name) => `contribution_${name}${suffix}`)]),
    );
  }

  async ofPart(part: TablePart, onRows: (count: number) => void): Promise<PartLines> {
    const { columns, featureCount } = this.scorer.schema;
    const width = this.header.length + (columns.length > 0 ? featureCount : 0);
    const encoder = new TextEncoder();
    const chunks: PartLines['chunks'] = [];
    let dropped = 0;
    const visit = (batch: Table) => {
      chunks.push(encoder.encode(this.ofBatch(batch)) as Uint8Array<ArrayBuffer>);
      dropped += batch.dropped;
      onRows(batch.rows + batch.dropped);
    };
    await scanTable(part, { files: blockingFiles }, visit, Math.min(MAX_BATCH_ROWS, Math.ceil(BATCH_VALUES / width)));
    return { chunks, dropped };
  }

  /** A row that was dropped keeps its place, with empty cells. */
  private ofBatch(table: Table): string {
    const { rows, dropped, droppedAt, kept = [], droppedKept = [] } = table;
    const scored = this.scoredOf(table);
    // A blank line would be skipped by most readers, and shift the rows after it.
    const empty = ','.repeat(this.header.length - 1) || (kept.length > 0 ? '' : '""');
    const lines: string[] = [];
    for (let row = 0, gone = 0; row + gone < rows + dropped;) {
      const isDropped = gone < dropped && droppedAt[gone] === row + gone;
      lines.push(isDropped ? this.keptOf(droppedKept, gone++) + empty : this.keptOf(kept, row) + scored[row++]!);
    }
    lines.push('');
    return lines.join('\n');
  }

  /** Each row's own cells. */
  private scoredOf(table: Table): string[] {
    const { scorer, classCells, explainer } = this;
    const where = (row: number) => `row ${rowPositions(table)[row]! + 1} of the data`;
    const { predictions, probabilities } = decide(scorer, scorer.score(table), where);
    const classCount = scorer.classes?.length ?? 0;
    const numbers = predictions.map((prediction, row) => {
      const cells = probabilities ? [] : [prediction as number];
      for (let k = 0; k < classCount; k++) cells.push(probabilities![row * classCount + k]!);
      if (!explainer) return cells;
      for (const k of scorer.task === 'cluster' ? [prediction as number] : explainer.base.keys()) {
        cells.push(explainer.base[k]!);
        for (const contribution of explainer.explain(table, row, k)) cells.push(contribution);
      }
      return cells;
    });
    const lines = joinEach(numbers);
    return probabilities ? lines.map((line, row) => `${classCells.get(predictions[row])},${line}`) : lines;
  }

  private keptOf(columns: readonly (readonly string[])[], row: number): string {
    let text = '';
    for (const cells of columns) text += `${keptCell(cells[row]!, this.options.rawText)},`;
    return text;
  }
}

/** As `join` on each row. JSON spells numbers the same way in half the time, but has none for an infinity. */
function joinEach(rows: readonly number[][]): string[] {
  const json = JSON.stringify(rows);
  return rows.length === 0 || json.includes('n') ? rows.map(String) : json.slice(2, -2).split('],[');
}
