import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { InputError } from '#api';
import { inspectFile } from './byte-range.js';

// What Spark, editors and archivers leave beside the data: _SUCCESS, .part-0.crc, ~$book.csv, README.md.
const NOT_DATA = /^[._]|^~\$|~$|^(readme|licen[cs]e)(\.|$)/i;

/** The absolute paths of the files that some files, folders and globs name, in an order that no machine changes. */
export async function expandFiles(patterns: readonly string[]): Promise<string[]> {
  if (!Array.isArray(patterns) || patterns.length === 0) throw new InputError('`files` must list at least one file');
  const paths = new Map<string, string>();
  for (const pattern of patterns as readonly string[]) {
    for (const path of await expand(pattern)) {
      await inspectFile(path);
      const real = await realpath(path);
      if (paths.has(real)) throw new InputError(`${path} is named twice, which would double its rows; name it once`);
      paths.set(real, path);
    }
  }
  return [...paths.values()];
}

async function expand(pattern: string): Promise<string[]> {
  const path = resolve(pattern);
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) {
    const found = await filesIn(path);
    if (found.length === 0) throw new InputError(`${path} is a folder with no data file in it`);
    return inOrder(found);
  }
  if (stats || !isDynamicPattern(pattern)) return [path];
  const matches = await glob(pattern, { absolute: true, expandDirectories: false });
  const found = matches.filter((match) => !NOT_DATA.test(basename(match)) || NOT_DATA.test(basename(pattern)));
  if (found.length === 0) throw new InputError(`no file matches ${path}`);
  return inOrder(found);
}

async function filesIn(folder: string): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!NOT_DATA.test(entry.name)) found.push(entry.isDirectory() ? await filesIn(path) : [path]);
  }
  return found.flat();
}

/** part-2 comes before part-10. No locale has a say. */
function inOrder(paths: readonly string[]): string[] {
  const keyed = paths.map((path) => ({ path, key: `${path.replace(/\d+/g, (n) => n.padStart(20, '0'))}\0${path}` }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ path }) => path);
}
