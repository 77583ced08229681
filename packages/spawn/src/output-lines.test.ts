import { PassThrough, Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MAX_LINE_LENGTH } from '#engine/log-lines.js';
import { createLogger } from '#engine/logging.js';
import { readOutputLines } from './output-lines.js';

const BLOCK = 'x'.repeat(MAX_LINE_LENGTH / 4);

async function linesOf(chunks: (string | Buffer)[]): Promise<string[]> {
  const lines: string[] = [];
  const pipe = Readable.from(chunks, { objectMode: false });
  await readOutputLines(pipe, (line) => void lines.push(line)).done;
  return lines;
}

test('lines end at any newline, or with the pipe, and a character may span two chunks', async () => {
  const bytes = Buffer.from('a\r\nb\rc€\nd');
  expect(await linesOf([bytes.subarray(0, 7), bytes.subarray(7)])).toEqual(['a', 'b', 'c€', 'd']);
});

test.each([5, 100])("a line of %i blocks is cut, and the evaluator's own line behind it is whole", async (blocks) => {
  const cut = `${BLOCK.repeat(4)}… (${(blocks - 4) * BLOCK.length} more characters)`;
  const long = Array(blocks).fill(BLOCK);
  const lines = await linesOf([...long, '{"imru":"run', 'ning"}\n', ...long]);
  expect(lines.map((line) => line === cut || line.slice(-50))).toEqual([true, '{"imru":"running"}', true]);
});

test('an entry of the logger is cut before it is sent, and is still JSON with its level and task', async () => {
  const written: string[] = [];
  const logger = createLogger((line) => written.push(line)).child({ imruTask: 3 });
  logger.warn({ rows: 7 }, '\x01'.repeat(2 * MAX_LINE_LENGTH));
  const { imru, imruTask, msg } = JSON.parse((await linesOf(written)).at(-1)!);
  expect([imru, imruTask, msg.slice(MAX_LINE_LENGTH)]).toEqual(['warn', 3, '… (1048587 more characters)']);
});

test('while the reader has no room, the writer is held back, until its process has ended', async () => {
  const pipe = new PassThrough();
  let heard = 0;
  const reader = readOutputLines(pipe, () => new Promise(() => heard++));
  for (let i = 0; i < 10; i++) await setImmediate(pipe.write(`${BLOCK}\n`));
  expect([heard, pipe.writableNeedDrain]).toEqual([1, true]);
  reader.hurry();
  pipe.end();
  await reader.done;
  expect(heard).toBe(10);
});

test('other work has its turns within one chunk of short lines', async () => {
  let heard = 0;
  const { done } = readOutputLines(new PassThrough().end('y\n'.repeat(30_000)), () => {
    heard++;
  });
  do await setImmediate();
  while (heard === 0);
  expect(heard).toBeLessThan(2000);
  await done;
  expect(heard).toBe(30_000);
});
