import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JobFailedError, run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { example, imru, isAlive, jobSource, project, scratch } from './harness.js';
import echo from './jobs/echo.js';

const ARRAYS = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];

const VALUE = {
  numbers: [-0, NaN, Infinity, -Infinity, 5e-324, 2 ** 53, -(2 ** 31) - 1, 0.1],
  others: [undefined, null, true, '', '\ufeff😀\ud800\0', -(2n ** 100n), new Date(-1)],
  containers: new Map([[{ key: 1 }, new Set([1n, 'a', [undefined]])]]),
  hostile: JSON.parse('{ "__proto__": { "polluted": true }, "toJSON": 1 }'),
  arrays: [
    ...ARRAYS.map((type) => type.of(1, 2, 127)),
    Float32Array.of(-0, NaN, 0.1),
    Float64Array.from({ length: 1001 }, (_, i) => -i / 7).subarray(1),
    BigInt64Array.of(-(2n ** 63n)),
    BigUint64Array.of(2n ** 64n - 1n),
    Buffer.from('bytes'),
    new Float64Array(0),
  ],
};

test('values arrive exactly as params, data, input, output, state and results', async () => {
  const options = { data: [VALUE, undefined, -0], params: { value: VALUE } };
  const results = [];
  const onEvent = (event) => event.type === 'round' && results.push(event.result);
  const report = await run(echo, { ...options, evaluators: 2, chunkBytes: 100, spares: 0, home: scratch(), onEvent });
  expect(report.result).toStrictEqual({ total: options.data, state: VALUE });
  expect(results[0]).toStrictEqual(options.data);
  expect(report.resultHash).toBe((await runInProcess(echo, options)).resultHash);
});

test('--json spells out what JSON lacks', async () => {
  const values = "[Float32Array.of(1, NaN), new Set([1]), new Map([['a', 2n]]), -Infinity, new Date(0)]";
  const cwd = project({ 'job.js': jobSource(values) });
  const { report } = await imru(['run', 'job.js', '--json', '--spares', '0'], { cwd });
  expect(report.result).toEqual([[1, 'NaN'], [1], [['a', '2']], '-Infinity', '1970-01-01T00:00:00.000Z']);
});

test('env reaches evaluators, and is not stored', async () => {
  const folder = project({ 'job.js': jobSource('process.env.IMRU_TEST_TOKEN.length') });
  const home = scratch();
  const { result } = await run(join(folder, 'job.js'), { env: { IMRU_TEST_TOKEN: 'open-sesame' }, home, spares: 0 });
  expect(result).toBe(11);
  expect(process.env.IMRU_TEST_TOKEN).toBeUndefined();
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeGreaterThan(0);
  for (const { parentPath, name } of files) expect(readFileSync(join(parentPath, name), 'utf8')).not.toMatch('sesame');
});

test('concurrent runs succeed, fail and are cancelled each by itself, and leave the process as it was', async () => {
  const handlers = () => ['SIGINT', 'SIGTERM', 'exit', 'uncaughtException'].map((name) => process.listenerCount(name));
  const before = handlers();
  const during = [];
  const pids = [];
  const home = scratch();
  const count = (options, onRound = () => {}) =>
    run(example('mapper-count.ts'), {
      ...options,
      home,
      evaluators: 1,
      spares: 0,
      onEvent(event) {
        if (event.type === 'evaluator') pids.push(event.pid);
        if (event.type === 'attempt') during.push(handlers());
        if (event.type === 'round') onRound();
      },
    }).catch((error) => error);
  const controller = new AbortController();
  const [two, five, failed, cancelled] = await Promise.all([
    count({ partitions: 2 }),
    count({ partitions: 5 }),
    count({ maxRetries: 0, fault: 'throw:task=0,at=map' }),
    count({ params: { rounds: 1e9 }, signal: controller.signal }, () => controller.abort()),
  ]);
  expect(two.result).toEqual([2, 2, 2]);
  expect(five.result).toEqual([5, 5, 5]);
  expect(failed).toBeInstanceOf(JobFailedError);
  expect(failed.code).toBe('RETRIES_EXHAUSTED');
  expect(cancelled.report.status).toBe('cancelled');
  expect([...during, handlers()]).toEqual(Array(5).fill(before));
  expect(pids).toHaveLength(8);
  expect(pids.filter(isAlive)).toEqual([]);
});

test.each([
  [{ evaluator: 2 }, /unknown option "evaluator"; the options are .*evaluators/],
  [{ maxRetries: -1 }, /maxRetries \(--max-retries\) must be a whole number of at least 0, not -1/],
  [{ env: { PORT: 80 } }, /env must be a record of strings/],
  [{ data: [] }, /data must be an array with one value per partition/],
  [{ data: [1], partitions: 2 }, /partitions is 2, but data has 1/],
  [{ data: [1, { f() {} }] }, /data\[1\]\.f is a function, which cannot travel/],
  [{ runId: '../up' }, /run id/],
])('run refuses %j', async (options, message) => {
  const error = await run(echo, { ...options, home: scratch() }).catch((it) => it);
  expect(error).toBeInstanceOf(JobFailedError);
  expect(error).toMatchObject({ code: 'BAD_OPTION', message: expect.stringMatching(message) });
});
