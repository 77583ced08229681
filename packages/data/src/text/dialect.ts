/** What makes a record, and what parts its cells. */
export interface Syntax {
  /**
   * With one, a record is a row of CSV, which may hold quoted line ends. Without, it is a line. It is a character, `::`
   * or ANY_SEPARATOR. A space stands for any run of spaces and tabs, as in a table aligned for the eye.
   */
  readonly separator?: string;
  /** The characters that start a comment line. */
  readonly comments?: string | undefined;
  /** A record is a JSON object, however many lines it takes or shares. */
  readonly objects?: boolean;
}

/** Runs of spaces, tabs, commas and semicolons, and a colon after the first cell: `1: 2, 3`. */
export const ANY_SEPARATOR = 'any';

export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;

/** A syntax as tables by byte, for whatever looks for the ends of records or of cells. */
export class Dialect {
  /** The bytes that end a cell. */
  readonly stops = new Uint8Array(256);
  /** The bytes that are skipped around a cell. */
  readonly blanks = new Uint8Array(256);
  readonly comments = new Uint8Array(256);
  /** How many bytes a separator has, or 0 if it is a run of blanks. */
  readonly width: number;

  constructor({ separator = '', comments = '' }: Syntax) {
    const run = separator === ANY_SEPARATOR ? ' \t,;' : separator === ' ' ? ' \t' : undefined;
    this.width = run ? 0 : separator.length;
    for (const byte of Buffer.from(run ?? separator)) this.stops[byte] = 1;
    for (const byte of Buffer.from(run ?? ' \t')) if (run || !this.stops[byte]) this.blanks[byte] = 1;
    for (const byte of Buffer.from(comments)) this.comments[byte] = 1;
  }

  /** Whether a lone mark, as in `1 2 # why`, starts a comment after the cells. */
  isRemark(bytes: Buffer, at: number, end: number): boolean {
    return this.width === 0 && this.comments[bytes[at]!] === 1 && (at + 1 === end || bytes[at + 1] === SPACE);
  }
}

/** A record's place within its block. */
export interface RecordSpan {
  readonly start: number;
  /** Before its line end. */
  readonly end: number;
  /** The line of the file on which it starts. JSON objects are counted instead. */
  readonly line: number;
  /** It is no row: a comment, a repeated header, or only spaces, separators and quotes. */
  blank: boolean;
}

export interface Source extends Syntax {
  readonly path: string;
  /** The line on which the bytes start. */
  readonly line: number;
}
