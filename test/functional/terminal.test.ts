import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, example, imru, isAlive, jobSource, loggedEvents, project, scratch, start, startImru } from './harness.js';

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');
const COUNT = ['run', example('mapper-count.ts'), '--evaluators', '1', '--spares', '0'];
const KILL = ['--fault', 'kill:task=1,at=map,call=2'];

test('Ctrl-C exits 130 even in a map that never returns, and leaves no process and no socket', async () => {
  const cwd = project({ 'job.js': jobSource("(() => { console.log('spinning'); for (;;); })()") });
  const TMPDIR = scratch();
  const running = startImru(['run', 'job.js', '--run-id', 'r', '--json'], { cwd, env: { TMPDIR } });
  await running.printed(/spinning/);
  const pids = loggedEvents(cwd, 'r').flatMap((event) => (event.type === 'evaluator' ? [event.pid] : []));
  expect(pids.filter(isAlive).length).toBeGreaterThanOrEqual(2);

  const [sockets] = readdirSync(TMPDIR).map((name) => join(TMPDIR, name));
  expect(statSync(join(sockets, 'driver')).isSocket()).toBe(true);
  expect(statSync(sockets).mode & 0o777, 'the sockets are closed to other users').toBe(0o700);

  running.child.kill('SIGINT');
  const { code, stdout, stderr } = await running.ended;
  expect(code).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'cancelled', error: { code: 'CANCELLED' } });
  expect(stderr).toContain('imru resume r');
  expect(pids.filter(isAlive)).toEqual([]);
  expect(existsSync(sockets)).toBe(false);
});

test('what a job prints reaches standard error, labelled with its task', async () => {
  const cwd = project({
    'job.js': `import { defineJob, done, next, sum } from 'imru';
      console.log('importing');
      class Data {
        plan({ logger }) { logger.info('planning'); return ['a', 'b']; }
        load({ descriptor }) { console.error('loading', descriptor); }
      }
      class Mapper {
        map(_, { partition, logger }) {
          process.stdout.write('no newline ' + partition.index);
          logger.warn({ rows: 3 }, 'few rows');
          logger.debug('hidden');
        }
      }
      class Update { initialize() { return next(0); } update() { console.log('one\\ntwo'); return done(7); } }
      export default defineJob({ module: import.meta.url, data: Data, map: Mapper, reduce: sum, update: Update });`,
  });
  const { stderr, report } = await imru(['run', 'job.js', '--evaluators', '1', '--spares', '0', '--json'], { cwd });
  expect(report.result).toBe(7);
  expect(stderr.split('\n')).toEqual(
    expect.arrayContaining([
      'importing',
      '[plan] planning',
      '[partition 0] loading a',
      '[partition 1] loading b',
      '[partition 0] no newline 0',
      '[partition 1] no newline 1',
      '[partition 1] warn: few rows {"rows":3}',
      '[update] one',
      '[update] two',
    ]),
  );
  expect(stderr).not.toContain('hidden');
});

test('piped, progress is plain lines', async () => {
  const { stderr } = await imru([...COUNT, ...KILL]);
  expect(stderr).toMatch(/^round 3 \| [\d.]+ (rounds\/s|s\/round) \| 1 recovery \| mappers 6$/m);
  expect(stderr).toMatch(/^succeeded after 3 rounds; 2 attempts, 6 lost tasks, 1 failed evaluator; hash \w{64}$/m);
  for (const control of ['\r', '\x1b']) expect(stderr).not.toContain(control);
});

test.skipIf(!hasScript)('on a terminal (from util-linux script), one line is redrawn until Ctrl-C', async () => {
  const words = [process.execPath, cli, ...COUNT, ...KILL, '--set', 'rounds=1e9'];
  const command = `exec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}`;
  const terminal = start('script', ['-qec', command, '/dev/null'], { env: { TERM: 'xterm', SHELL: '/bin/sh' } });
  await terminal.printed(/(\r.\[2Kround \d+ \| [\d.]+ \S+ \| 1 recovery \| mappers 6){2}/);
  terminal.child.stdin.write('\x03');
  const { code, stdout } = await terminal.ended;
  expect(code).toBe(130);
  expect(stdout).toMatch(/\[2Kcancelled after \d+ round/);
});

test.each([
  ['--help', /run .*\n[^]*Examples:\n {2}imru run[^]*Exit codes: 0/],
  ['run --help', /--set <name=value>[^]*--fault <spec>[^]*Examples:\n {2}imru run job\.ts/],
  ['--version', /^\d+\.\d+\.\d+\n$/],
])('imru %s answers on standard output', async (args, text) => {
  expect(await imru(args.split(' '))).toMatchObject({ code: 0, stdout: expect.stringMatching(text), stderr: '' });
});

test.each([
  [[], /Usage: imru/],
  [['rnu'], /unknown command 'rnu'[^]*Did you mean/],
  [['run'], /missing required argument 'job'[^]*imru run --help/],
])('imru %j exits 2 and shows the way', async (args, text) => {
  expect(await imru(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(text) });
});
