import type { RowWatch } from '../sink.js';
import { QUOTE, SPACE } from '../text/dialect.js';
import type { Block } from '../text/records.js';
import type { CellCursor } from './cells.js';
import { fieldsIn } from './layout.js';
import type { Layout } from './layout.js';

/** Shows the survey the rows that may hold a new category. Of the others, only the watched cells are looked at. */
export class CategoryWatch {
  /** The watched fields of each cell, up to the last that has any. */
  private fields: (number[] | undefined)[] = [];
  private firstWatched = 0;
  private knowsFolders = true;
  private watched?: readonly number[];

  constructor(
    private readonly layout: Layout,
    private readonly cursor: CellCursor,
    private readonly survey: RowWatch,
  ) {}

  see({ path, bytes, records }: Block): void {
    const { layout, survey, cursor } = this;
    if (survey.watched.length === 0) return;
    this.follow();
    const fromEnd =
      layout.least - this.firstWatched < this.fields.length && cursor.width === 1 && !bytes.includes(QUOTE);
    for (const { start, end, line, blank } of records) {
      if (blank) continue;
      if (this.knowsFolders && ((fromEnd && this.knownFromEnd(bytes, start, end)) || this.known(bytes, start, end)))
        continue;
      this.show(path, bytes.subarray(start, end), line);
    }
  }

  private show(path: string, record: Buffer, line: number): void {
    const { layout, survey } = this;
    const { cells } = this.cursor.split(record, 0, record.length);
    const where = () => `${path}, line ${line}`;
    if (cells.length < layout.least) return;
    survey.see(fieldsIn(record, cells, layout, where), layout.binding, where);
    if (!this.knowsFolders || this.watched !== survey.watched) this.follow();
  }

  private follow(): void {
    const { survey, layout } = this;
    [this.fields, this.knowsFolders, this.watched] = [[], true, survey.watched];
    for (const field of survey.watched) {
      const source = layout.sources[field]!;
      const bytes = typeof source === 'number' ? undefined : Buffer.from(source.value ?? '');
      if (bytes) this.knowsFolders &&= survey.knows(field, bytes, 0, bytes.length);
      else (this.fields[source as number] ??= []).push(field);
    }
    this.firstWatched = this.fields.findIndex(Boolean);
  }

  private known(bytes: Buffer, start: number, end: number): boolean {
    const { cursor, fields } = this;
    for (let cell = 0, at = start; cell < fields.length; cell++) {
      at = cursor.step(bytes, at, end, cell === 0);
      if (at < 0 || (fields[cell] && (cursor.escaped || !this.knows(cell, bytes, cursor.start, cursor.end))))
        return false;
    }
    return true;
  }

  /** A row that ends in a value has exactly the table's cells, or else is refused when it is loaded. */
  private knownFromEnd(bytes: Buffer, start: number, end: number): boolean {
    const { stops } = this.cursor;
    const last = bytes[end - 1]!;
    if (stops[last] || last <= SPACE || last > 127) return false;
    for (let cell = this.layout.least - 1, stop = end; cell >= this.firstWatched; cell--) {
      if (stop < start) return false;
      let at = stop;
      while (at > start && !stops[bytes[at - 1]!]) at--;
      if (cell < this.fields.length && this.fields[cell] && !this.knows(cell, bytes, at, stop)) return false;
      stop = at - 1;
    }
    return true;
  }

  private knows(cell: number, bytes: Buffer, start: number, end: number): boolean {
    const fields = this.fields[cell]!;
    for (let i = 0; i < fields.length; i++) if (!this.survey.knows(fields[i]!, bytes, start, end)) return false;
    return true;
  }
}
