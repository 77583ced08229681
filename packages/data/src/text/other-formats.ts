/* oxlint-disable no-control-regex */
import { InputError } from '#api';
import { list, quote } from '#cells';
import type { Head } from './head.js';
import { findRecords } from './records.js';

const EXPORT = 'export the table as CSV or Parquet';
const convert = (encoding: string) => `save it as UTF-8, as \`iconv -f ${encoding} -t UTF-8\` does`;

/** How a file starts, what it is, and what to do. The first that fits counts. */
const SIGNATURES: readonly (readonly [RegExp, string, string])[] = [
  [/^(\xff\xfe\0\0|\0\0\xfe\xff)/, 'UTF-32, not UTF-8', convert('UTF-32')],
  [/^(\xff\xfe|\xfe\xff)/, 'UTF-16, not UTF-8', convert('UTF-16')],
  [/^([\t-~]\0){3}/, 'UTF-16, not UTF-8', convert('UTF-16LE')],
  [/^(\0[\t-~]){3}/, 'UTF-16, not UTF-8', convert('UTF-16BE')],
  [
    /^\xd0\xcf\x11\xe0|^PK\x03\x04[^]{26}(\[Content_Types]|_rels\/|docProps\/|xl\/|mimetype)/,
    'a spreadsheet',
    'save the sheet as CSV (UTF-8)',
  ],
  [/^PK\x03\x04[^]{26}[\w./-]+\.npy/, 'a NumPy archive', EXPORT],
  [/^PK\x03\x04/, 'a spreadsheet or a zip archive', 'export it as CSV, or unpack it'],
  [/^[^]{257}ustar[\0 ]/, 'a tar archive', 'unpack it with `tar xf`, and name the files in it'],
  [/^BZh\d1AY/, 'packed with bzip2', 'unpack it with `bunzip2`'],
  [/^\xfd7zXZ/, 'packed with xz', 'unpack it with `unxz`'],
  [/^\x28\xb5\x2f\xfd/, 'packed with zstd', 'unpack it with `unzstd`'],
  [/^(\x04"M\x18|7z\xbc\xaf|Rar!\x1a|\x1f[\x8b\x9d])/, 'packed', 'unpack it (only one layer of gzip is read as it is)'],
  [/^PAR1\x15/, 'Parquet, not text', 'unpack it if it is gzipped, and leave out --format'],
  [/^(ARROW1\0|FEA1\0)/, 'an Arrow or Feather file', EXPORT],
  [/^SQLite format 3\0/, 'an SQLite database', EXPORT],
  [/^\s*<(\?xml|!doctype html|html)\b/i, 'a web page or XML', `fetch the raw file, or ${EXPORT}`],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'fetch its content with `git lfs pull`'],
  [/^[^\r\n]{0,512}[\0-\x08]|^\x89HDF|^ORC\n[^]{0,32}[\0-\x08]/, 'not UTF-8 text', EXPORT],
];

/** `top` is the start of a file that is to be read as text. */
export function refuseOtherFormats(path: string, top: Buffer): void {
  const text = top.toString('latin1');
  const match = SIGNATURES.find(([signature]) => signature.test(text));
  if (match) throw new InputError(`${path} is ${match[1]}; ${match[2]}`);
}

/** Its comments may be long, so the start of the file does not tell. */
export function refuseArff({ path, bytes, whole }: Head): void {
  const first = findRecords(bytes, { comments: '%' }, 1, whole, 1).records.at(-1);
  if (!first || !/^\s*@relation\s/i.test(bytes.toString('latin1', first.start, first.end))) return;
  const attributes = bytes.toString().matchAll(/^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))/gim);
  const names = Array.from(attributes, (match) => match.slice(1).join(''));
  throw new InputError(
    `${path} is an ARFF file; save it as CSV: the rows below @data, less any % comments and with double quotes for ` +
      `single ones, under a header of the attributes' names (${list(names)})`,
  );
}

/** Letters in another encoding would all be read as one, and unlike names with them. */
export function notUtf8(where: string, column: string): InputError {
  return new InputError(
    `${where}, column ${quote(column)}: the text is not UTF-8; save the file as UTF-8, as ` +
      '`iconv -f WINDOWS-1252 -t UTF-8` does if that is its encoding',
  );
}
