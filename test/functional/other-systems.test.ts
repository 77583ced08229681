// The ways that imru takes where there is no /proc, and its refusals.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { plainConfigPath } from '#driver/runtimes/ssh/config-file.js';
import { holderOf, sightOf } from '#store/holder.js';
import { cli, imru, isAlive, project, root, start, startImru } from './harness.js';
import { eventually } from './workflow-harness.js';

const hasPs = (() => {
  try {
    return execFileSync('ps', ['-A']).length > 0;
  } catch {
    return false;
  }
})();

test.runIf(hasPs)('ps tells a live holder from a dead one, and from another with its pid', async () => {
  vi.stubEnv('IMRU_NO_PROC', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  const holder = holderOf(child.pid);
  expect([holder.boot, holder.birth]).toEqual([undefined, expect.stringMatching(/\d\d:\d\d:\d\d \d{4}$/)]);
  expect([sightOf(holder), sightOf({ ...holder, birth: 'earlier' })]).toEqual(['alive', 'dead']);
  child.kill();
  await once(child, 'exit');
  expect(sightOf(holder)).toBe('dead');
});

test.runIf(hasPs)('without /proc, a pipeline has one manager, and its commands die with that', async () => {
  const script = 'test -e pid && exit; sleep 600 & echo $! >pid.new; mv pid.new pid; wait';
  const cwd = project({ 'p.json': JSON.stringify({ steps: { a: { command: ['sh', '-c', script] } } }) });
  const env = { IMRU_NO_PROC: '1' };
  const first = startImru(['pipeline', 'p.json'], { cwd, env });
  await eventually(() => existsSync(join(cwd, 'pid')));
  const rival = await imru(['pipeline', join(cwd, 'p.json')], { env });
  expect([rival.code, rival.stderr]).toEqual([2, expect.stringContaining('has a manager already')]);
  first.child.kill('SIGKILL');
  await first.ended;
  expect((await imru(['pipeline', 'p.json'], { cwd, env })).code).toBe(0);
  expect(isAlive(Number(readFileSync(join(cwd, 'pid'), 'utf8')))).toBe(false);
});

test("ssh gets a configuration file's odd name in a form that a shell leaves alone", () => {
  const path = join(project({ 'my $config': 'Host a' }), 'my $config');
  const plain = plainConfigPath(path);
  onTestFinished(() => rmSync(plain));
  expect([execFileSync('sh', ['-c', `cat ${plain}`], { encoding: 'utf8' }), plainConfigPath(path)]).toEqual([
    'Host a',
    plain,
  ]);
  expect(() => plainConfigPath(`${path} absent`)).toThrow('cannot read --ssh-config');
});

test.each([
  ['Windows', `Object.defineProperty(process, 'platform', { value: 'win32' })`, 'WSL 2'],
  ['Bun', `process.versions.bun = '1.3.11'`, 'use Node'],
])('%s is refused at once, by the command and by the library', async (name, pretence, advice) => {
  const node = (...args) =>
    start(process.execPath, ['--import', `data:text/javascript,${pretence}`, ...args], { cwd: root }).ended;
  const refusal = expect.stringMatching(`cannot run jobs on ${name}.*${advice}`);
  expect(await node(cli, 'train', 'linear', 'absent.csv')).toMatchObject({ code: 2, stderr: refusal });
  // With a pretended Windows, this also fails if an entry point loads ZeroMQ, whose addon is then not found.
  const program = `import('imru/workflow').then(() => import('imru/driver')).then(({ run }) => run('absent.js'))`;
  expect(await node('-e', program)).toMatchObject({ code: 1, stderr: refusal });
});
