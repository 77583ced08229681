import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imru, jobSource, project, root, start } from './harness.js';

const FILES = {
  'job.ts': jobSource('1', { parts: 'params: { rate: 0.1 }' }),
  'broken.ts': 'const fine = 1;\nconst x: = 2;\n',
  'lacking.ts': jobSource('pad()', { head: "import pad from 'not-installed';" }),
  'job.py': 'print(1)',
  'jobless.ts': 'export const x = 1;',
  'throwing.ts': "\nthrow new RangeError('at the top');",
};

test.each([
  ['broken.ts', 'BAD_JOB', /does not compile:\n.*broken\.ts:2:10: Unexpected "="/],
  ['lacking.ts', 'BAD_JOB', /Could not resolve "not-installed"; install the package/],
  ['job.py', 'BAD_JOB', /job\.py; a job is a TypeScript or JavaScript module/],
  ['jobless.ts', 'BAD_JOB', /exports no job; write `export default defineJob/],
  ['throwing.ts', 'BAD_JOB', /RangeError: at the top[^]*throwing\.ts:2:7/],
  ['absent.ts', 'BAD_JOB', /there is no file .*absent\.ts/],
  ['job.ts --set rat=1', 'BAD_PARAMS', /unknown parameter "rat"; the job takes rate/],
  ['job.ts --set rate=fast', 'BAD_PARAMS', /"rate" must be a number/],
  ['job.ts --set rate', 'BAD_OPTION', /Write NAME=VALUE/],
  ['job.ts --evaluator 2', 'BAD_OPTION', /unknown option '--evaluator'[^]*--evaluators[^]*imru run --help/],
  ['job.ts --evaluators 0', 'BAD_OPTION', /--evaluators\) must be a whole number from 1/],
  ['job.ts --fault kill:task=1,at=map', 'BAD_OPTION', /the partitions are 0 to 0/],
])('imru run %s exits 2 before anything starts', async (args, errorCode, cause) => {
  const cwd = project(FILES);
  const { code, stderr, report } = await imru(['run', '--json', ...args.split(' ')], { cwd });
  expect(stderr).toMatch(cause);
  expect(code).toBe(2);
  expect(report).toMatchObject({ status: 'failed', error: { code: errorCode }, counts: { attempts: 0 } });
  expect(existsSync(join(cwd, '.imru'))).toBe(false);
});

const runIn = (cwd, ...flags) => imru(['run', 'job.ts', '--json', '--spares', '0', ...flags], { cwd });

test("a user's exception arrives with its type, message, cause and a stack in their source", async () => {
  const cwd = project({
    'job.ts': jobSource('parse()', { head: "import { parse } from './my lib/parse.js';" }),
    'my lib/parse.ts': `interface Erased { by: 'the compiler' }
class ParseError extends Error {}
export function parse(): never {
  const cause = new RangeError('too deep');
  throw new ParseError('bad row', { cause });
}`,
  });
  const { code, stderr, report } = await runIn(cwd, '--max-retries', '1');
  expect(code).toBe(1);
  expect(report.error.code).toBe('RETRIES_EXHAUSTED');
  const { cause } = report.error;
  expect(cause).toMatchObject({ name: 'ParseError', message: 'bad row', cause: { name: 'RangeError' } });
  expect(cause.stack).toContain(`${cwd}/my lib/parse.ts:5:9`);
  expect(cause.stack).toContain(`${cwd}/job.ts:3:`);
  expect(stderr).toMatch(/ParseError: bad row\n.*parse\.ts:5:9[^]*caused by RangeError: too deep\n.*parse\.ts:4:17/);
  expect(stderr).not.toMatch(/imru-bundle|evaluator\.cjs/);
});

test.each([
  ['context.data.rows', 'TASK_FAILED', /partition 0 threw TypeError: Cannot read properties of undefined/],
  ['input.push(1)', 'INPUT_MUTATED', /partition 0: map\(\) changed its input/],
  ['{ links: [new URL("file:///")] }', 'BAD_VALUE', /output\.links\[0\] is a URL, which cannot travel/],
])('a mapper that returns %s fails with %s and is not retried', async (expression, errorCode, message) => {
  const { code, report } = await runIn(project({ 'job.ts': jobSource(expression) }));
  expect(code).toBe(1);
  expect(report).toMatchObject({ error: { code: errorCode }, counts: { attempts: 1, failedTasks: 1 } });
  expect(report.error.message).toMatch(message);
});

test('a constructor parameter without @inject exits 2 and is not retried', async () => {
  const source = jobSource('1').replace('class Mapper {', 'class Mapper { constructor(private params: object) {}');
  const { code, report } = await runIn(project({ 'job.ts': source }));
  expect(report.error.message).toMatch(/cannot build Mapper; mark each constructor parameter with @inject/);
  expect(report.error.message).not.toContain('emitDecoratorMetadata');
  expect([code, report.counts.attempts]).toEqual([2, 1]);
});

test.each([
  ['plan', 0],
  ['load', 1],
])('a file that %s cannot find exits 2 and is not retried', async (method, attempts) => {
  const head = `import { readFileSync } from 'node:fs';
    class Data { load() {} }
    Data.prototype.${method} = () => readFileSync('rows.csv');`;
  const cwd = project({ 'job.ts': jobSource('1', { head, parts: 'data: Data' }) });
  const { code, report } = await runIn(cwd);
  expect(report.error).toEqual({
    code: 'BAD_INPUT',
    message: expect.stringContaining(`no file or folder ${cwd}/rows.csv`),
    cause: expect.objectContaining({ stack: expect.stringContaining('job.ts:4') }),
  });
  expect([code, report.counts.attempts]).toEqual([2, attempts]);
});

test('an unknown log level exits 2', async () => {
  const { code, stderr } = await imru(['run', 'job.ts'], { cwd: project(FILES), env: { IMRU_LOG_LEVEL: 'loud' } });
  expect(stderr).toMatch(/IMRU_LOG_LEVEL must be one of trace, .*, not "loud"/);
  expect(code).toBe(2);
});

test('an unguarded run() names the guard, as a script and as a job', async () => {
  const source = jobSource('1', { head: "import { run } from 'imru/driver';" });
  const cwd = project({ 'job.mjs': `${source.replace('export default', 'export const job =')}await run(job);` });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/imru'));
  const guard = 'guard the call with `if (isMain(import.meta.url))`';
  expect(await start(process.execPath, ['job.mjs'], { cwd }).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(guard),
  });
  expect(await imru(['run', 'job.mjs'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(guard) });
});
