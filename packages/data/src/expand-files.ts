import { basename, relative, sep } from 'node:path';
import { InputError } from '#api';
import type { Files } from '#api';
import { resolvePath, statIfThere } from '#disk';
import { inspectFile, withListing } from './byte-range.js';
import { inOrderOf } from './look-ahead.js';
import { refuseManagedTables } from './managed-tables.js';

// What Spark, editors, archivers and file managers leave beside the data. _year=2024 is a folder of data.
const NOT_DATA =
  /^\.|^_[^=]*$|^~\$|~$|^#.*#$|^(readme|licen[cs]e)(\.|$)|^(thumbs\.db|desktop\.ini)$|_\$folder\$$|\.(bak|orig|tmp|swp|crc|md5|sha256|crdownload|inprogress|_copying_)$/i;
const UNFINISHED = /^.*\/(_temporary|\.spark-staging[^/]*|\.hive-staging[^/]*)(?=\/)/;

/** The absolute paths of the files that some files, folders and globs name, in an order that no machine changes. */
export async function expandFiles(patterns: readonly string[], given: Files): Promise<string[]> {
  if (!Array.isArray(patterns) || patterns.length === 0) throw new InputError('`files` must list at least one file');
  const files = withListing(given);
  const paths = new Map<string, string>();
  for await (const matches of inOrderOf(patterns as readonly string[], (pattern) => expand(files, pattern))) {
    for (const path of matches) {
      const { realPath: real } = await inspectFile(files, path);
      if (paths.has(real)) throw new InputError(`${path} is named twice, which would double its rows; name it once`);
      paths.set(real, path);
    }
  }
  const found = [...paths.values()];
  // One file that is named outright is meant, wherever it lies. Several may be a shell's expansion of a glob.
  if (found.length > 1 || found[0] !== resolvePath('.', patterns[0] as string))
    await refuseManagedTables(files, [...paths.keys()]);
  refuseUnfinished(found);
  refusePackedCopies(found);
  return found;
}

async function expand(files: Required<Files>, pattern: string): Promise<string[]> {
  const path = resolvePath('.', pattern);
  const stats = await statIfThere(files, path);
  if (stats?.kind === 'folder') {
    const found = await filesIn(files, path);
    if (found.length === 0) throw new InputError(`${path} is a folder with no data file in it`);
    return inOrder(found);
  }
  const steps = pattern.split('/');
  const wild = steps.findIndex((step) => /[*?[{(!]/.test(step));
  if (stats || wild < 0) return [path];
  const base = resolvePath('.', steps.slice(0, wild).join('/') || (pattern.startsWith('/') ? '/' : '.'));
  // What would be skipped is read if the pattern spells it out, as _* and *.tmp do.
  const asked = steps.slice(wild).map((step) => NOT_DATA.exec(step)?.[0].toLowerCase());
  const isData = (name: string) => {
    const mark = NOT_DATA.exec(name)?.[0].toLowerCase();
    return mark === undefined || asked.some((text) => text && mark.startsWith(text.split(/[*?[{]/)[0]!));
  };
  const matches = await files.list(pattern).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  });
  // It is no glob after all, or its bucket is not there.
  if (!matches) return [path];
  const found = matches.map((match) => match.path).filter((match) => relative(base, match).split(sep).every(isData));
  if (found.length === 0) throw new InputError(`no file matches ${path}`);
  return inOrder(found);
}

async function filesIn(files: Required<Files>, folder: string): Promise<string[]> {
  const entries = (await files.list(folder)).filter(({ path }) => !NOT_DATA.test(basename(path)));
  return (
    await Promise.all(entries.map(async ({ path, isFolder }) => (isFolder ? filesIn(files, path) : path)))
  ).flat();
}

function refuseUnfinished(paths: readonly string[]): void {
  const folder = paths.map((path) => UNFINISHED.exec(path)?.[0]).find(Boolean);
  if (!folder || paths.every((path) => path.startsWith(folder))) return;
  throw new InputError(
    `${folder} holds a job's unfinished output, which may repeat rows; name the table's folder, or put the glob in quotes`,
  );
}

function refusePackedCopies(paths: readonly string[]): void {
  const packed = new Set(paths.filter((path) => path.endsWith('.gz')));
  const plain = paths.find((path) => packed.has(`${path}.gz`));
  if (plain) throw new InputError(`${plain} is there packed too, as .gz, which would double its rows; name only one`);
}

/** part-2 comes before part-10. No locale has a say. */
function inOrder(paths: readonly string[]): string[] {
  const keyed = paths.map((path) => ({ path, key: `${path.replace(/\d+/g, (n) => n.padStart(20, '0'))}\0${path}` }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ path }) => path);
}
