import { expect, test } from 'vitest';
import { localContext, planTable, sampleTable } from '#data';
import { folderOf, parquet } from '../../../test/table-files.js';

const ROWS = Array.from({ length: 100 }, (_, i) => ({ x: i + 0.5, c: `k${i % 3}`, y: i === 41 ? null : i }));
const columnOf = (name) => ROWS.map((row) => row[name]);

test.each([
  ['a.csv', `x,c,y\n${ROWS.map(({ x, c, y }) => `${x},"${c}",${y ?? ''}\n\n`).join('')}`],
  ['a.jsonl', ROWS.map((row) => JSON.stringify(row)).join('\n')],
  ['a.parquet', parquet({ x: columnOf('x'), c: columnOf('c'), y: columnOf('y') }, { rowGroupSize: 30 })],
  ['a.libsvm', ROWS.map(({ x, y }, i) => `${y ?? 'nan'} 1:${x} 2:${i % 3}\n`).join('')],
])('a sample of %s has the rows at the positions, less those that are dropped', async (name, content) => {
  const named = name === 'a.libsvm' ? {} : { label: 'y', oneHot: ['c'], codes: true };
  const context = localContext(undefined, 3);
  const parts = await planTable(
    { files: [folderOf({ [name]: content })], labels: 'numbers', gaps: true, ...named },
    context,
  );
  const positions = Float64Array.of(1, 2, 29, 31, 41, 44, 98);
  const tables = await Promise.all(parts.map((part) => sampleTable(part, context, positions)));
  const kept = [1, 2, 29, 31, 44, 98];
  expect(tables.flatMap(({ labels }) => [...labels])).toEqual(kept);
  expect(tables.flatMap(({ values }) => [...values])).toEqual(kept.flatMap((i) => [i + 0.5, i % 3]));
});
