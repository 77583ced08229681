import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadTable, localContext, planTable } from '#data';
import { parquet } from '../../../test/table-files.js';

const COUNT = 200;

/** A bucket in memory. `trips` counts the times that the reader could only wait. */
function bucketOf(contents) {
  const objects = new Map(contents.map((content, i) => [`s3://b/t/${i}`, Buffer.from(content)]));
  const bucket = { trips: 0 };
  let trip;
  bucket.files = {
    size: async (path) => objects.get(path).length,
    list: async () => [...objects.keys()].map((path) => ({ path, isFolder: false })),
    async stat(path) {
      if (path !== 's3://b/t' && !objects.has(path)) throw Object.assign(new Error('absent'), { code: 'ENOENT' });
      const size = objects.get(path)?.length;
      return { kind: size === undefined ? 'folder' : 'file', size, modifiedMs: 0, realPath: path };
    },
    async *read(path, { start, end }) {
      await (trip ??= setImmediate().then(() => ((trip = undefined), bucket.trips++)));
      yield Buffer.from(objects.get(path).subarray(start, end));
    },
  };
  return bucket;
}

const rowsOf = (file) => Array.from({ length: 250 }, (_, row) => [file * 250 + row, row % 2]);
const FORMATS = {
  csv: (rows) => `x,y\n${rows.join('\n')}`,
  libsvm: (rows) => rows.map(([x, y]) => `${y} 1:${x}`).join('\n'),
  parquet: (rows) => parquet({ x: rows.map(([x]) => x), y: rows.map(([, y]) => 'ab'[y]) }),
};

test.each(Object.keys(FORMATS))('many small %s objects take far fewer round trips than they are', async (format) => {
  const bucket = bucketOf(Array.from({ length: COUNT }, (_, i) => FORMATS[format](rowsOf(i))));
  const context = { ...localContext(undefined, 1), files: bucket.files };
  const label = format === 'libsvm' ? undefined : 'y';
  const [part] = await planTable({ files: ['s3://b/t'], label, labels: 'classes' }, context);
  const { values } = await loadTable(part, context);
  expect(values).toHaveLength(COUNT * 250);
  expect(values.every((x, row) => x === row)).toBe(true);
  expect(bucket.trips).toBeLessThan(COUNT / 2);
});
