import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readNameRows } from '#data';
import { localFiles } from '#engine/local-files.js';

const KNOWN = ['ann', 'bob', 'tea', 'New York', '1', '2'];

async function read(text, options) {
  const folder = mkdtempSync(join(tmpdir(), 'imru-names-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = [join(folder, 'rows.txt')];
  writeFileSync(files[0], text);
  const context = { files: localFiles, logger: { warn: () => {} }, partitions: 2, requested: true };
  const rows = [];
  const batches = await readNameRows({ files, isName: (name) => KNOWN.includes(name), ...options }, context);
  for await (const batch of batches) rows.push(...batch);
  return rows.join(';');
}

test.each([
  ['ann\nzed\nbob\n', { of: 'graph' }, 'ann;zed;bob'],
  ['New York\nann\n', { of: 'graph' }, 'New York;ann'],
  ['vertex\nann\nbob\n', { of: 'graph' }, 'ann;bob'],
  ['1 2 0.5\n2 1 0.5\n', { of: 'graph' }, '1;2'],
  ['source,target\nann,bob\n', { of: 'graph', columns: ['target'] }, 'bob'],
  ['ann,tea\nzed,jam\n', { of: 'ratings' }, 'ann,tea;zed,jam'],
  ['{"item":"tea","user":1,"n":"07"}', { of: 'ratings', keep: ['n', '1'] }, '1,tea,07,tea'],
  ['n,vertex\n07,ann\n', { of: 'graph', keep: ['n'] }, 'ann,07'],
  ['1::2::5::978300760\n', { of: 'ratings' }, '1,2'],
  ['what,mark,who\ntea,3,ann\n', { of: 'ratings', earlier: ['who', 'what'] }, 'ann,tea'],
  ['user,item\nann,\nbob,tea\n', { of: 'ratings', dropMissing: true }, 'ann,;bob,tea'],
])('reads %j with %j', async (text, options, rows) => {
  expect(await read(text, options)).toBe(rows);
});

test.each([
  ['zed\nann\n', { of: 'graph' }, /could be a header or data/],
  ['user,item\nann,\n', { of: 'ratings' }, /line 2, column "item": the item is missing/],
])('refuses %j with %j', async (text, options, message) => {
  await expect(read(text, options)).rejects.toThrow(message);
});
