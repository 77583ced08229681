import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cli, fixture, imru, jobSource, loggedEvents, project, start, startImru } from '../functional/harness.js';
import { standstill, startRun } from '../functional/watched-run.js';

const ONE = ['--run-id', 'r', '--evaluators', '1', '--spares', '0'];
const smallHeap = { NODE_OPTIONS: '--max-old-space-size=64' };

function startChatter(params: object) {
  const cwd = project({ tally: '' });
  const sets = Object.entries({ ...params, tally: 'tally' }).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  return { ...startImru(['run', fixture('chatter.js'), ...ONE, ...sets], { cwd }), tally: join(cwd, 'tally') };
}

test('results wait for a stopped driver, which then hears Ctrl-C, and every round is stored once', async () => {
  const run = startChatter({ rounds: 1e6, numbers: 100_000 });
  await run.printed(/round \d/);
  run.child.kill('SIGSTOP');
  const stored = loggedEvents(run.cwd, 'r').filter(({ type }) => type === 'round').length;
  expect(await standstill(run.tally, stored + 12)).toBeLessThanOrEqual(stored + 12);
  run.child.kill('SIGINT');
  run.child.kill('SIGCONT');
  expect((await run.ended).code).toBe(130);
  const rounds = loggedEvents(run.cwd, 'r').filter(({ type }) => type === 'round');
  expect(rounds.length).toBeGreaterThan(stored);
  expect(rounds.map(({ result }) => [result.length, result.at(-1)])).toEqual(rounds.map((_, i) => [100_000, i + 1]));
});

test('the driver has turns while it writes a large result, which onEvent cannot change', async () => {
  const sizes = new Set();
  const onEvent = ({ result }) => result?.fill(0);
  const run = startRun('chatter.js', { params: { rounds: 2, numbers: 5e6 }, evaluators: 1, onEvent });
  const timer = setInterval(() => run.all('round')[0] && sizes.add(statSync(join(run.folder, 'events.jsonl')).size), 1);
  await run.report.finally(() => clearInterval(timer));
  expect(sizes.size).toBeGreaterThan(20);
  expect(
    loggedEvents(run.cwd, 'r')
      .find(({ result }) => result)
      .result.every((it) => it === 1),
  ).toBe(true);
});

test('printed lines wait for a slow onEvent, and that is no time-out', async () => {
  const tally = join(project({ tally: '' }), 'tally');
  let listen;
  const listening = new Promise((resolve) => (listen = resolve));
  // In small rounds, so that printing alone never comes near the time-out.
  const options = {
    params: { rounds: 20, lines: 30, tally },
    evaluators: 1,
    roundTimeoutMs: 5000,
    onEvent: () => listening,
  };
  const run = startRun('chatter.js', options);
  expect(await standstill(tally, 400)).toBeLessThan(400);
  await setTimeout(5000);
  listen();
  expect((await run.report).counts.attempts).toBe(1);
  expect(run.all('log').map(({ message }) => Number(message))).toEqual([...Array(600).keys()].map((i) => i % 30));
});

test('they wait for a reader of standard error too, and `imru logs` prints them all in a smaller heap', async () => {
  const run = startChatter({ lines: 1500 });
  run.child.stderr.removeAllListeners('data').pause();
  expect(await standstill(run.tally, 400)).toBeLessThan(400);
  run.child.stderr.resume();
  expect((await run.ended).code).toBe(0);
  const count = `"$0" "$1" logs r | (sleep 2; wc -l)`;
  const { stdout, stderr } = await start('sh', ['-c', count, process.execPath, cli], { cwd: run.cwd, env: smallHeap })
    .ended;
  expect([Number(stdout), stderr]).toEqual([1500, '']);
});

test("a child process's 600 MB without a newline become one capped line", async () => {
  const head = "import { execSync } from 'node:child_process';";
  const flood = "execSync('head -c 600000000 /dev/zero >&2', { stdio: 'inherit' }), context.logger.info('after'), 1";
  const cwd = project({ 'job.js': jobSource(`(${flood})`, { head }) });
  const { code, stderr } = await imru(['run', 'job.js', ...ONE], { cwd, env: smallHeap });
  expect(stderr.replaceAll('\0', '')).toMatch(/… \(598951424 more characters\)\n.*after\n/);
  expect(code).toBe(0);
});

test('a result whose JSON would pass the longest string is left out of the report', async () => {
  const cwd = project({ 'job.js': jobSource("'\\x01'.repeat(1e8)") });
  const { code, report } = await imru(['run', 'job.js', ...ONE, '--json'], { cwd });
  expect([code, report.status, report.resultOmitted]).toEqual([0, 'succeeded', true]);
});

test('a dispose() that never settles costs a recovery five seconds, and no bits', async () => {
  const source = jobSource('1').replace('class Mapper {', 'class Mapper { dispose() { return new Promise(() => {}); }');
  const cwd = project({ 'job.js': source });
  const { report, stderr } = await imru(['run', 'job.js', ...ONE, '--json', '--fault', 'kill:task=update,at=update'], {
    cwd,
  });
  expect(stderr).toContain('partition 0 hung (dispose() took over 5000 ms');
  expect(report).toMatchObject({ result: 1, counts: { attempts: 2 } });
});

test('a run whose thread was terminated can be taken on while its process lives', async () => {
  const host = start(process.execPath, [fixture('host-program.js'), 'terminate', '0']);
  await host.printed(/\]\n/);
  const [runId] = readdirSync(join(host.cwd, '.imru/runs'));
  await startImru(['resume', runId!], { cwd: host.cwd }).printed(/round \d/);
  expect(host.child.exitCode).toBeNull();
});

test.each([30, 40, 50, 60])(
  'with %i file descriptors, eight evaluators get true advice, and no abort',
  async (limit) => {
    const cwd = project({ 'job.js': jobSource('1') });
    const command = `ulimit -n ${limit}; exec "$0" "$1" run job.js --partitions 8 --evaluators 8`;
    const { code, stderr } = await start('sh', ['-c', command, process.execPath, cli], { cwd }).ended;
    expect(stderr).toContain('raise `ulimit -n`');
    expect(stderr).not.toMatch(/process\.exit|free some space/);
    expect([0, 1]).toContain(code);
  },
);

test('a run that lacks memory says so early, and the command that it prints finishes it when pasted', async () => {
  const load = 'async load() { const data = new Uint8Array(30e6).fill(1); await sleep(50); return data; }';
  const head = "import { setTimeout as sleep } from 'node:timers/promises';";
  const cwd = project({ 'job.js': jobSource('context.data.length', { head, parts: `data: class { ${load} }` }) });
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(cli, join(cwd, 'node_modules/.bin/imru'));
  const args = ['imru', 'run', 'job.js', '--partitions', '8', '--memory-mb', '200', ...ONE];
  const env = { npm_config_offline: 'true' };
  const { stderr } = await start('npx', args, { cwd, env: { ...env, IMRU_HOME: join(cwd, "it's here") } }).ended;
  expect(stderr).toMatch(/ in 2 of 2 attempts .* must hold 8 partitions, and \d fit in 200 MB/);
  const [, command] = /^To go on: (IMRU_HOME=.* npx imru resume .*)$/m.exec(stderr)!;
  expect(await start('sh', ['-c', command!], { cwd, env }).ended).toMatchObject({ code: 0, stdout: '30000000\n' });
});
