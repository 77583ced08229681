import { existsSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resume, run } from '#driver';
import { RunFolder } from '#store/run-folder.js';
import { pipeline, resume as resumeWorkflow, sweep } from '#workflow';
import { cli, imru, jobSource, loggedEvents, project, start, startImru } from './harness.js';

/** Its result comes from the seed, once the file that `gate` names is there. */
const GATED = jobSource('gated(context)', {
  head: `import { existsSync } from 'node:fs';
    async function gated({ params, random, logger }) {
      logger.info('at the gate');
      while (params.gate && !existsSync(params.gate)) await new Promise((wake) => setTimeout(wake, 10));
      return random();
    }`,
  parts: "params: { gate: '' }",
});
const SMALL = { evaluators: 1, spares: 0, runId: 'r' };

function gatedProject() {
  const cwd = project({ 'job.js': GATED });
  const home = join(cwd, '.imru');
  const begin = (gate: string, options = {}) => {
    const events = [];
    let arrive;
    const arrived = new Promise((resolve) => (arrive = resolve));
    const onEvent = (event) => (events.push(event), event.message === 'at the gate' && arrive());
    const params = { gate: join(cwd, gate) };
    const ended = run(join(cwd, 'job.js'), { ...SMALL, home, params, onEvent, ...options }).catch(
      ({ report }) => report,
    );
    return { events, arrived, ended, open: () => (writeFileSync(params.gate, ''), ended) };
  };
  return { cwd, home, begin };
}

test("a run whose store is deleted gives its result, and leaves its namesake's folder alone", async () => {
  const { cwd, home, begin } = gatedProject();
  const first = begin('first', { seed: 1, keep: false });
  await first.arrived;
  rmSync(home, { recursive: true });
  const canceller = new AbortController();
  const second = begin('second', { seed: 2, signal: canceller.signal });
  await second.arrived;

  const { status, result } = await first.open();
  expect([status, typeof result]).toEqual(['succeeded', 'number']);
  expect(first.events).toContainEqual(expect.objectContaining({ message: expect.stringContaining('deleted') }));
  const folder = new RunFolder(home, 'r');
  expect([folder.hasDriver, folder.readOutcome()]).toEqual([true, undefined]);
  expect(loggedEvents(cwd, 'r').map(({ type }) => type)).not.toContain('ended');

  canceller.abort();
  await second.ended;
  writeFileSync(join(cwd, 'second'), '');
  expect((await resume('r', { home })).result).not.toBe(result);
});

test("a pipeline whose store is deleted stops, and leaves its namesake's folder alone", async () => {
  const cwd = project({});
  const home = join(cwd, '.imru');
  const successor = new RunFolder(home, 'p');
  let created: Promise<unknown>;
  const onEvent = ({ step }) => {
    if (step?.status !== 'running') return;
    rmSync(home, { recursive: true });
    created = successor.createWith({ kind: 'pipeline', createdAt: 1 }, async () => {});
  };
  const steps = { wait: { command: ['sleep', '600'] } };
  const { report } = await pipeline({ steps }, { cwd, home, runId: 'p', keep: false, onEvent }).catch((error) => error);
  expect(report.error).toMatchObject({ code: 'STORE_FAILED', message: expect.stringContaining('deleted') });
  await created;
  expect([successor.lock.held, existsSync(successor.file('workflow.jsonl'))]).toEqual([true, false]);
});

test('--resume succeeds a frozen driver on another host, which then stops and writes nothing', async () => {
  const { cwd } = gatedProject();
  const command = ['run', 'job.js', '--run-id', 'r', '--resume', '--set', 'gate=open', '--spares', '0', '--json'];
  const frozen = startImru(command, { cwd });
  await frozen.printed(/at the gate/);
  frozen.child.kill('SIGSTOP');
  const claim = join(cwd, '.imru/runs/r/lock/1');
  writeFileSync(claim, JSON.stringify({ ...JSON.parse(readFileSync(claim, 'utf8')), host: 'far', leaseMs: 300 }));
  writeFileSync(join(cwd, 'open'), '');
  const successor = await imru(command, { cwd });
  expect([successor.code, successor.stderr]).toEqual([0, expect.stringContaining('on far; waiting')]);
  const logged = loggedEvents(cwd, 'r');

  frozen.child.kill('SIGCONT');
  expect(JSON.parse((await frozen.ended).stdout).error.code).toBe('RUN_LOCKED');
  expect(loggedEvents(cwd, 'r')).toEqual(logged);
  const repeat = await imru(command, { cwd });
  expect(repeat.report).toEqual(successor.report);
  expect([successor, repeat].map(({ stderr }) => stderr.includes('r had finished already'))).toEqual([false, true]);
});

test('resume: true refuses whatever would give another result, and follows a project that has moved', async () => {
  const root = project({ 'a/job.js': GATED });
  const again = (options, folder = 'a') =>
    run(join(root, folder, 'job.js'), { ...SMALL, home: join(root, folder, '.imru'), resume: true, ...options });
  const report = await again({});
  expect(await again({ evaluators: 2, seed: 0, partitions: 1, params: { gate: '' } })).toEqual(report);
  await expect(again({ runId: undefined })).rejects.toThrow('needs a runId');
  await expect(again({ seed: 1 })).rejects.toThrow('with another seed (0)');
  await expect(again({ params: { gate: 'x' } })).rejects.toThrow('with other parameters (gate)');
  await expect(again({ partitions: 2 })).rejects.toThrow('with another number of partitions (1)');
  await expect(again({ data: [1] })).rejects.toThrow('with other data');
  renameSync(join(root, 'a'), join(root, 'b'));
  expect(await again({}, 'b')).toEqual(report);
  writeFileSync(join(root, 'b/job.js'), GATED.replace('return random()', 'return -random()'));
  await expect(again({}, 'b')).rejects.toThrow('with other code');
});

test('a resume saves the model where training was to, but not over a later one', async () => {
  const rows = 'x,y\n1,2\n2,4.1\n3,6\n4,8.2\n';
  const cwd = project({ 'rows.csv': rows, 'other/rows.csv': `${rows}5,0\n` });
  const model = join(cwd, 'model.json');
  const elsewhere = { cwd: join(cwd, 'other'), env: { IMRU_HOME: join(cwd, '.imru') } };
  const train = 'train linear rows.csv --label y --out model.json --run-id r --resume --partitions 1 --spares 0'.split(
    ' ',
  );
  expect((await imru([...train, '--max-retries', '0', '--fault', 'kill:task=0,at=map'], { cwd })).code).toBe(1);
  expect((await imru(['resume', 'r'], elsewhere)).code).toBe(0);
  const saved = readFileSync(model, 'utf8');
  writeFileSync(model, 'later');
  await imru(['resume', 'r'], elsewhere);
  expect(readFileSync(model, 'utf8')).toBe('later');
  utimesSync(model, 1000, 1000);
  await imru(['resume', 'r'], elsewhere);
  expect(readFileSync(model, 'utf8')).toBe(saved);
  expect((await imru(train, elsewhere)).stderr).toContain(`the data that its parameters name in ${cwd}`);
});

test("a resume saves a sweep's files where they were first asked for", async () => {
  const { cwd } = gatedProject();
  writeFileSync(
    join(cwd, 'job.js'),
    jobSource('7')
      .replace('done(total)', 'done(total, { metrics: { loss: 1 } })')
      .replace('partitions: 1', 'params: { x: 0 }, partitions: 1'),
  );
  const objective = { metric: 'loss', direction: 'minimize' };
  const definition = { job: join(cwd, 'job.js'), objective, algorithm: 'grid', space: { x: { values: [1] } } };
  const [home, out, csv] = ['.imru', 'best.json', 'trials.csv'].map((name) => join(cwd, name));
  const canceller = new AbortController();
  const options = { ...SMALL, home, out, csv, signal: canceller.signal, onEvent: () => canceller.abort() };
  await expect(sweep(definition, options)).rejects.toThrow('cancelled');
  await resumeWorkflow('r', { home });
  expect([existsSync(out), readFileSync(csv, 'utf8')]).toEqual([true, expect.stringContaining('succeeded')]);
  writeFileSync(out, 'later');
  await resumeWorkflow('r', { home });
  expect(readFileSync(out, 'utf8')).toBe('later');
});

test("a pipeline's out: spares a neighbour of the name X.tmp, and writes through a link unless it leads to an input", async () => {
  const cwd = project({ 'job.js': jobSource('7'), 'x.json.tmp': 'mine', 'real.json': '' });
  symlinkSync('real.json', join(cwd, 'x.json'));
  const save = (inputs) =>
    pipeline({ steps: { a: { job: 'job.js', inputs, out: 'x.json' } } }, { ...SMALL, cwd, home: join(cwd, '.imru') });
  await expect(save(['real.json'])).rejects.toMatchObject({
    code: 'BAD_INPUT',
    message: expect.stringContaining('real.json'),
  });
  await save([]);
  expect(['x.json.tmp', 'real.json'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['mine', '7\n']);
});

test.runIf(existsSync('/dev/full')).each([
  ['run job.js --spares 0 --json >/dev/full', 1],
  ['--version >/dev/full', 1],
  ['run --help >cut-short', 1],
  ['runs >/dev/full', 0],
  ['--help | true', 0],
])('imru %s exits with %i', async (line, code) => {
  const limit = line.includes('cut-short') ? 'ulimit -f 1;' : '';
  const script = `set -o pipefail; ${limit} "$0" "$1" ${line}`;
  const ended = await start('bash', ['-c', script, process.execPath, cli], { cwd: gatedProject().cwd }).ended;
  expect([ended.code, ended.stderr.includes('cannot write to standard output')]).toEqual([code, code === 1]);
});
