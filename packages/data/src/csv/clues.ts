import { nameKey } from '#cells';
import type { TableOptions, TableSchema } from '../table.js';
import type { Row } from './sample.js';

/** What the model's table, or else the first file, was like. It settles what a later file leaves open. */
export interface Precedent {
  readonly separator?: string;
  readonly decimal?: '.' | ',';
  /** Whether it had a header. */
  readonly header: boolean;
  /** A row with all these names is the header. */
  readonly needed: readonly string[];
  /** What the columns of a file with no header may be, the likeliest first. */
  readonly orders: readonly (readonly string[])[];
}

/** What is known of a file before it is read. */
export interface Clues extends Pick<ScanOptions, 'headerLine' | 'columns' | 'label'> {
  readonly list: ListClues | undefined;
  readonly precedent: Precedent | undefined;
  readonly comments: string | undefined;
  /** Whether a row has the names that the header is expected to have. */
  readonly namesColumns: (cells: readonly string[]) => boolean;
}

export function precedentOf({ csv, columns, label }: TableSchema): Precedent {
  const needed = columns.map(({ name }) => name);
  const orders = csv ? [csv.names, csv.names.filter((name) => name !== label?.name), needed] : [needed];
  return { ...csv, header: true, needed, orders };
}

export function cluesOf({ headerLine, columns, label, list }: ScanOptions, precedent: Precedent | undefined): Clues {
  const needed = precedent?.needed.map(nameKey);
  const hasNeeded = (cells: readonly string[]) => {
    const present = new Set(cells.map(nameKey));
    return needed?.every((key) => present.has(key)) ?? false;
  };
  const namesColumns = list?.namesColumns ?? hasNeeded;
  return { headerLine, columns, label, list, precedent, comments: list && '#%', namesColumns };
}

export interface ScanOptions {
  readonly format?: TableOptions['format'] | undefined;
  readonly columns?: readonly string[] | undefined;
  readonly label?: string | undefined;
  readonly separator?: string | undefined;
  readonly decimal?: '.' | ',' | undefined;
  readonly headerLine?: number | undefined;
  readonly schema?: TableSchema | undefined;
  /** A feature may be missing. */
  readonly gaps?: boolean | undefined;
  /** Present if the rows are edges, ratings or other names. */
  readonly list?: ListClues;
}

/** What tells the header of a list from its first row. */
export interface ListClues {
  readonly namesColumns: (cells: readonly string[]) => boolean;
  /** How many cells of a row are names. */
  readonly nameCount: number;
  /** Whether rows may have any number of cells. */
  readonly ragged?: boolean | undefined;
  /** Whether a name is known from elsewhere. */
  readonly isName?: ((name: string) => boolean) | undefined;
  /** May overrule the separator that was found. */
  readonly separator?: ((rows: readonly Row[], found: string) => string) | undefined;
}
