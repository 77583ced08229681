import Papa from 'papaparse';

/** The cells of one record, given without its line end, and whether its quotes are in order. */
export function splitRecord(bytes: Buffer, separator: string): { cells: string[]; wellQuoted: boolean } {
  let text = bytes.toString();
  if (separator === ' ') return splitAtSpaces(text);
  if (!text.includes('"')) return { cells: text.split(separator), wellQuoted: true };
  // The parser takes a quote only as the first character of a cell.
  const mark = `\\x${separator.charCodeAt(0).toString(16).padStart(2, '0')}`;
  if (text.includes(' "')) text = text.replace(new RegExp(`(^|${mark}) *((?:"[^"]*")+)`, 'g'), '$1$2');
  // It allows spaces after a closing quote only before a separator or a line end.
  const { data, errors } = Papa.parse<string[]>(`${text}\n`, { delimiter: separator, newline: '\n' });
  // Many programs write tab-separated text with no quoting, so that a cell may well be: "Weird Al" Yankovic.
  if (errors.length > 0 && separator === '\t' && !/[\r\n]/.test(text))
    return { cells: text.split('\t'), wellQuoted: true };
  return { cells: data[0] ?? [], wellQuoted: errors.length === 0 };
}

/** Any run of spaces and tabs is one separator, as in a table aligned for the eye. */
function splitAtSpaces(text: string): { cells: string[]; wellQuoted: boolean } {
  const matches = [...text.matchAll(/((?:"[^"]*")+)([^ \t]*)|[^ \t]+/g)];
  return {
    cells: matches.map(([cell, quoted]) => quoted?.slice(1, -1).replaceAll('""', '"') ?? cell),
    wellQuoted: matches.every((match) => !match[2]),
  };
}
