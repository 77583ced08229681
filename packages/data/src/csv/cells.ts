import Papa from 'papaparse';
import { InputError } from '#api';
import type { Block, Source } from './records.js';

/** The cells of each record of a block, blank ones too. */
export function splitBlock({ bytes, records }: Block, { path, separator }: Omit<Source, 'line'>): string[][] {
  const { data, errors } = split(bytes, separator);
  // The parser sees an empty row after the last line end.
  if (data.length === records.length + 1 && data.at(-1)!.join() === '') data.pop();
  // It also drops a block that is nothing but a byte-order mark.
  if (data.length === 0 && records.length === 1) data.push(['']);
  if (errors.length === 0 && data.length === records.length) return data;
  const { line } = records[errors[0]?.row ?? 0] ?? records[0]!;
  throw new InputError(`${path}, line ${line}: text follows a closing quote; write a quote inside quotes as ""`);
}

/** The cells of one record, however it is quoted. */
export function splitRecord(bytes: Buffer, separator: string): string[] {
  return split(bytes, separator).data[0] ?? [];
}

function split(bytes: Buffer, separator: string): Papa.ParseResult<string[]> {
  let text = bytes.toString();
  // The parser takes one kind of line end, and a quote only as the first character of a cell.
  if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
  if (separator !== ' ' && text.includes('"')) {
    const mark = `\\x${separator.charCodeAt(0).toString(16).padStart(2, '0')}`;
    if (text.includes(' "')) text = text.replace(new RegExp(`(^|[\\n${mark}]) *((?:"[^"]*")+)`, 'g'), '$1$2');
    // It allows spaces after a closing quote only before a separator or a line end.
    if (!text.endsWith('\n')) text += '\n';
  }
  return Papa.parse<string[]>(text, { delimiter: separator, newline: '\n' });
}
