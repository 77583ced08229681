import { appendFileSync, mkdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { RunFolder } from './run-folder.js';
import { TaskLogs } from './task-logs.js';

/** Three partitions that take turns, with 2 MB of lines each. */
function chattyRun() {
  const folder = new RunFolder(scratch(), 'r');
  mkdirSync(folder.file('logs'), { recursive: true });
  const fileOf = (task: number) => join(folder.file('logs'), `partition-${task}.jsonl`);
  const line = (time: number) => `${JSON.stringify({ type: 'log', message: 'x'.repeat(2000), time })}\n`;
  for (const task of [0, 1, 2]) {
    appendFileSync(fileOf(task), Array.from({ length: 1000 }, (_, i) => line(3 * i + task)).join(''));
  }
  return { logs: new TaskLogs(folder), fileOf, line };
}

async function timesOf(events: AsyncIterable<{ time: number }>): Promise<number[]> {
  const times = [];
  for await (const { time } of events) times.push(time);
  return times;
}

test('files are merged by time, and a line that was being written comes whole with the next read', async () => {
  const { logs, fileOf, line } = chattyRun();
  appendFileSync(fileOf(1), line(5000).slice(0, 20));
  expect(await timesOf(logs.read())).toEqual([...Array(3000).keys()]);
  appendFileSync(fileOf(1), line(5000).slice(20));
  expect(await timesOf(logs.read())).toEqual([5000]);
});

test('the first line is given before the files have been read', async () => {
  const { logs, fileOf } = chattyRun();
  const events = logs.read();
  await events.next();
  for (const task of [0, 1, 2]) truncateSync(fileOf(task));
  expect((await timesOf(events)).length).toBeLessThan(1500);
});
