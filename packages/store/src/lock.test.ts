import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root, scratch } from '../../../test/functional/harness.js';
import { thisProcess } from './holder.js';
import { lockHolder, takeLock } from './lock.js';

function startTaker(folder: string, code: string) {
  const opening = `import fs from 'node:fs'; import { takeLock } from '#store/lock.js'; const folder = process.argv[1];`;
  const args = ['--input-type=module', '-e', opening + code, folder];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

const answerOf = async (child) => (await once(child, 'message'))[0];

function claimedWith(text: string) {
  const folder = join(scratch(), 'lock');
  mkdirSync(folder);
  writeFileSync(join(folder, '1'), text);
  return folder;
}

test('a lock is refused while it is held, in the same process too', () => {
  const folder = join(scratch(), 'lock');
  const first = takeLock(folder);
  expect(takeLock(folder).holder).toMatchObject({ pid: process.pid });
  first.claim.release();
  expect(lockHolder(folder)).toBeUndefined();
  expect(takeLock(folder).claim).toBeDefined();
  first.claim.release();
  expect(lockHolder(folder)).toBeDefined();
});

test('of the processes that rush at the lock of a killed one, one wins; a stopped one keeps it', async () => {
  const folder = join(scratch(), 'lock');
  const code = `process.on('message', () => process.send(!!takeLock(folder).claim)); process.send('ready');`;
  let takers = Array.from({ length: 5 }, () => startTaker(folder, code));
  await Promise.all(takers.map(answerOf));
  while (takers.length > 1) {
    const won = await Promise.all(takers.map((taker) => (taker.send('take'), answerOf(taker))));
    expect(won.filter(Boolean)).toHaveLength(1);
    const winner = takers[won.indexOf(true)];
    winner.kill('SIGSTOP');
    expect(takeLock(folder).holder.pid).toBe(winner.pid);
    winner.kill('SIGKILL');
    await once(winner, 'exit');
    takers = takers.filter((taker) => taker !== winner);
  }
});

test('processes that take turns never hold it together', async () => {
  const folder = join(scratch(), 'lock');
  const counter = `${folder}.count`;
  writeFileSync(counter, '0');
  const code = `
    process.send('ready');
    process.once('message', () => {
      for (let turns = 0; turns < 50; ) {
        const { claim } = takeLock(folder);
        if (!claim) continue;
        fs.writeFileSync(folder + '.count', String(Number(fs.readFileSync(folder + '.count', 'utf8')) + 1));
        claim.release();
        turns++;
      }
      process.send('done');
    });`;
  const takers = Array.from({ length: 3 }, () => startTaker(folder, code));
  await Promise.all(takers.map(answerOf));
  await Promise.all(takers.map((taker) => (taker.send('go'), answerOf(taker))));
  expect(readFileSync(counter, 'utf8')).toBe('150');
});

const DEAD_PID = 2 ** 22 + 1;

test.each([
  ['a process that has ended', { pid: DEAD_PID }, false],
  ['a process on another host', { pid: DEAD_PID, host: 'elsewhere' }, true],
  ['a process in another container', { pid: DEAD_PID, pidNamespace: 'pid:[1]' }, true],
])('the claim of %s', (_, fields, held) => {
  expect(lockHolder(claimedWith(JSON.stringify({ ...thisProcess(), ...fields }))) !== undefined).toBe(held);
});

test.runIf(process.platform === 'linux').each([{ birth: '1' }, { boot: 'earlier', pidNamespace: 'pid:[1]' }])(
  'a pid that has been given to another process holds nothing: %j',
  (fields) => expect(lockHolder(claimedWith(JSON.stringify({ ...thisProcess(), ...fields })))).toBeUndefined(),
);

test.each(['', '{"pid":1', '\0\0\0}'])('a claim that a power cut left as %j holds nothing', (text) => {
  expect(takeLock(claimedWith(text)).claim).toBeDefined();
});
