import { InputError } from '#api';
import type { Files } from '#api';
import { isNumber, quote } from '#cells';
import { readBytes } from './byte-range.js';
import { inOrderOf } from './look-ahead.js';
import type { TableFormat } from './table.js';
import { findRecords } from './text/records.js';
import { openText, readHead } from './text/text-file.js';

const FORMATS = ['csv', 'tsv', 'libsvm', 'jsonl', 'parquet'];
const SUFFIXES: Record<string, TableFormat> = {
  csv: 'csv',
  tsv: 'csv',
  arff: 'csv',
  svm: 'libsvm',
  libsvm: 'libsvm',
  svmlight: 'libsvm',
  json: 'jsonl',
  jsonl: 'jsonl',
  ndjson: 'jsonl',
  parquet: 'parquet',
};
const SNIFFED_LINES = 20;

/** The one format of all the files. Whether delimited text is split by commas or tabs is its reader's to find. */
export async function decideFormat(
  paths: readonly string[],
  files: Files,
  given?: TableFormat,
  isList = false,
): Promise<TableFormat> {
  if (given !== undefined) {
    if (FORMATS.includes(given)) return given;
    throw new InputError(`--format must be one of ${FORMATS.join(', ')}, not ${quote(given)}`);
  }
  let first: { path: string; format: TableFormat } | undefined;
  for await (const { path, found } of inOrderOf(paths, async (it) => ({ path: it, found: await detect(it, files) }))) {
    // An adjacency list may look like LIBSVM.
    const format = isList && found === 'libsvm' ? 'csv' : found;
    if (!format) continue;
    first ??= { path, format };
    if (format !== first.format) {
      throw new InputError(
        `${first.path} is ${first.format}, but ${path} is ${format}; name files of one format, as with a glob`,
      );
    }
  }
  return first?.format ?? 'csv';
}

/** An empty file has no format. */
async function detect(path: string, files: Files): Promise<TableFormat | undefined> {
  const top = (await readBytes(files, { path, start: 0, end: 5 })).toString('latin1');
  if (top === '') return undefined;
  // In a header such as PAR1,PAR2 a printable character follows.
  if (/^PAR[1E][^\t\n\r -~]/.test(top)) return 'parquet';
  const suffix = /\.([a-z]+)$/.exec(path.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  if (Object.hasOwn(SUFFIXES, suffix)) return SUFFIXES[suffix];

  const file = await openText(files, path);
  if (/^\s*(\[\s*(\{|\]\s*$)|\{\s*")/.test(file.top)) return 'jsonl';
  const { bytes, whole } = await readHead(files, file);
  const lines = findRecords(bytes, { comments: '#' }, 1, whole, SNIFFED_LINES)
    .records.filter(({ blank }) => !blank)
    .map(({ start, end }) => bytes.toString('utf8', start, end).trim());
  if (lines.length === 0) return undefined;
  const most = (test: (line: string) => boolean) => 2 * lines.filter(test).length >= lines.length;
  if (most((line) => line.startsWith('{'))) return 'jsonl';
  // A row of LIBSVM may be a label alone.
  return lines.some(isSparseRow) && most((line) => isSparseRow(line) || /^[-+\d.]+$/.test(line)) ? 'libsvm' : 'csv';
}

function isSparseRow(line: string): boolean {
  const tokens = line.split('#', 1)[0]!.trim().split(/\s+/, SNIFFED_LINES);
  if (tokens[0]!.split(',').every(isNumber)) tokens.shift();
  return tokens.length > 0 && tokens.every((token) => /^(qid|\d+):[^:;]+$/.test(token));
}
