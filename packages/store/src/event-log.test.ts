import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { EventLog } from './event-log.js';
import { readHistory } from './history.js';
import { readJsonLines } from './lines.js';

const round = (round: number, more = {}) => ({ type: 'round', round, durationMs: 1, time: round, ...more });
const said = (task, message: string) => ({ type: 'log', task, level: 'info', message, time: 0 });

/** Opens a log as a new driver does. */
async function append(folder: string, ...events) {
  const path = join(folder, 'events.jsonl');
  const log = new EventLog(path, folder, (await readHistory(path)).bytes);
  for (const event of events) log.add(event);
  await log.sync();
  log.close();
  return path;
}

async function valuesOf(path: string) {
  const values = [];
  for await (const { value } of readJsonLines(path)) values.push(value);
  return values;
}

test('a last line torn at any byte is left out, and the next driver writes over it', async () => {
  const folder = scratch();
  const events = [round(1), round(2, { metrics: { größe: 1 } })];
  const path = await append(folder, ...events);
  const whole = readFileSync(path);
  for (let length = whole.indexOf('\n') + 1; length < whole.length; length++) {
    writeFileSync(path, whole.subarray(0, length));
    expect((await readHistory(path)).round).toBe(1);
    await append(folder, events[1]);
    expect(readFileSync(path)).toEqual(whole);
  }
});

test("a torn line in a task's log does not swallow the next", async () => {
  const folder = scratch();
  await append(folder, said(3, 'first'));
  appendFileSync(join(folder, 'partition-3.jsonl'), '{"type":"lo');
  await append(folder, said(3, 'second'));
  expect(await valuesOf(join(folder, 'partition-3.jsonl'))).toEqual([said(3, 'first'), said(3, 'second')]);
});

test('damaged lines are skipped, and a line may span many reads', async () => {
  const folder = scratch();
  const long = round(2, { result: 'é'.repeat(200_000) });
  const path = await append(folder, round(1));
  appendFileSync(path, `\0\0\0\n5\n"text"\n${JSON.stringify(long)}\n`);
  expect(await valuesOf(path)).toEqual([round(1), long]);
  expect(await readHistory(path)).toMatchObject({ round: 2, bytes: readFileSync(path).length });
});

test('results are written as JSON, or left out when too large for it', async () => {
  const result = [Float64Array.of(1, NaN), 2n ** 64n, new Map([[1, new Set([2])]]), Buffer.of(7)];
  const path = await append(scratch(), round(1, { result }), round(2, { result: new Uint8Array(10_000_001) }));
  expect(await valuesOf(path)).toEqual([
    round(1, { result: [[1, 'NaN'], '18446744073709551616', [[1, [2]]], [7]] }),
    round(2, { resultOmitted: true }),
  ]);
});

test("a job's own log field cannot name a file", async () => {
  const folder = scratch();
  await append(folder, said('a/b', 'hello'));
  expect(await valuesOf(join(folder, 'job.jsonl'))).toHaveLength(1);
});
