import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { fixture, scratch, start } from './harness.js';

async function halfWay(folder: string, attempt: number) {
  const writer = start(process.execPath, [fixture('halting-writer.js'), folder, String(attempt)]);
  await once(writer.child.stdout, 'data');
  return { ...writer, finish: () => (writer.child.stdin.end(), writer.ended) };
}

function expectOnlyFileOf(folder: string, attempt: number) {
  expect(readdirSync(folder)).toEqual(['part-00000']);
  expect(readFileSync(join(folder, 'part-00000'), 'utf8')).toBe(`${String(attempt).repeat(300_000)}\n`);
}

test('a run killed in the middle of a file ends with whole files and no draft', async () => {
  const folder = scratch();
  const { result, counts } = await run(fixture('write-parts.js'), {
    params: { folder },
    home: scratch(),
    evaluators: 1,
  });
  expect(result).toEqual([expect.stringMatching(/^\.part-00001\.csv\..*draft$/), 'part-00000.csv']);
  expect(counts.failedEvaluators).toBe(1);
  expect(readdirSync(folder).sort()).toEqual(['part-00000.csv', 'part-00001.csv', 'part-00002.csv']);
  for (const index of [0, 1, 2]) {
    const lines = Array.from({ length: 100_000 }, (_, i) => `${index},${i}\n`);
    expect(readFileSync(join(folder, `part-0000${index}.csv`), 'utf8')).toBe(lines.join(''));
  }
});

test('a killed writer leaves the old file whole, and a new run clears its draft', async () => {
  const folder = scratch();
  await (await halfWay(folder, 1)).finish();
  const killed = await halfWay(folder, 2);
  killed.child.kill('SIGKILL');
  await killed.ended;
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes.sort((a, b) => a - b)).toEqual([300_000, 300_001]);
  await (await halfWay(folder, 0)).finish();
  expectOnlyFileOf(folder, 0);
});

test.each(['before', 'after'])('a frozen writer that wakes %s its successor ends changes nothing', async (when) => {
  const folder = scratch();
  const frozen = await halfWay(folder, 0);
  frozen.child.kill('SIGSTOP');
  const successor = await halfWay(folder, 1);
  if (when === 'after') await successor.finish();
  frozen.child.kill('SIGCONT');
  expect((await frozen.finish()).stderr).toContain('a later attempt or another run has taken over');
  expect((await successor.finish()).code).toBe(0);
  expectOnlyFileOf(folder, 1);
});
