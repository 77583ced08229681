import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadTable, localContext, planTable } from '#data';
import { FileWatch } from '#engine/file-stamps.js';
import { localFiles } from '#engine/local-files.js';
import { folderOf } from '../../../test/table-files.js';

async function valuesOf(pattern, files) {
  const context = { ...localContext(), files };
  const [part] = await planTable({ files: [pattern] }, context);
  return [...(await loadTable(part, context)).values];
}

test('a Files with only size and read still gets folders and globs', async () => {
  const folder = folderOf({ 'a.csv': 'x\n1\n', 'sub/b.csv': 'x\n2\n' });
  const files = { size: localFiles.size, read: localFiles.read };
  expect(await valuesOf(folder, files)).toEqual([1, 2]);
  expect(await valuesOf(join(folder, '*.csv'), files)).toEqual([1]);
});

test('a whole Files needs no disk', async () => {
  const bytes = Buffer.from('x\n7\n');
  const kinds = { '/nowhere': 'folder', '/nowhere/a.csv': 'file' };
  const files = {
    size: async () => bytes.length,
    list: async () => [{ path: '/nowhere/a.csv', isFolder: false }],
    async stat(path) {
      if (!kinds[path]) throw Object.assign(new Error('absent'), { code: 'ENOENT' });
      return { kind: kinds[path], size: bytes.length, modifiedMs: 0, realPath: path };
    },
    async *read(_, { start, end }) {
      yield bytes.subarray(start, end);
    },
  };
  expect(await valuesOf('/nowhere', files)).toEqual([7]);
});

test('what was made from a listing is stale once the listing differs', async () => {
  const watch = new FileWatch(localFiles);
  await watch.files.list(join(folderOf({ 'a.csv': '' }), '*.csv'));
  expect(await watch.unchanged(localFiles)).toBe(true);
  expect(await watch.unchanged({ ...localFiles, list: async () => [] })).toBe(false);
});
