// Ordinary JavaScript must mean the same in an evaluator as where it was written.
import { rmSync, symlinkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defineJob, max } from '#api';
import { resume, run } from '#driver';
import { example, project, root, scratch, start } from './harness.js';

function jobFile(body, parts = '', files = {}) {
  const source = `import { FatalError, Params, defineJob, done, inject, injectable, next, concat } from 'imru';
    ${body}
    class Update { initialize() { return next('\\uFEFF' + 'x'.repeat(100)); } update(total) { return done(total); } }
    export default defineJob({
      module: import.meta.url, params: { x: 7 }, partitions: 1, map: Mapper, reduce: concat, update: Update, ${parts}
    });`;
  return join(project({ 'job.ts': source, 'input.txt': 'one', ...files }), 'job.ts');
}

test('a leading byte order mark travels, a subclass inherits its dependencies, and classes keep their names', async () => {
  const file = jobFile(`
    class ParseError extends FatalError { static of() { return new ParseError(); } static x = 1; }
    @injectable() class Base { constructor(@inject(Params) protected p) {} }
    class Mapper extends Base { map(input) { return [input.length, this.p.x, ParseError.of().constructor.name]; } }`);
  expect((await run(file, { home: scratch() })).result).toEqual([101, 7, 'ParseError']);
});

test('an unguarded script that catches errors and exits is still told of isMain', async () => {
  const folder = project({
    'script.mjs': `import { defineJob, done, sum } from 'imru';
      import { run } from 'imru/driver';
      class Part { map() {} initialize() { return done(); } update() {} }
      export const job = defineJob({ module: import.meta.url, partitions: 1, map: Part, reduce: sum, update: Part });
      run(job).catch((error) => { console.error(error.code, error.message); process.exit(1); });`,
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/imru'));
  const { stderr } = await start(process.execPath, ['script.mjs'], { cwd: folder }).ended;
  expect(stderr).toMatch(/^BAD_JOB .*isMain/);
});

test('a changed copy of a job is refused, since evaluators would run the original', async () => {
  const [job] = Object.values(await import(example('estimate-pi.js')));
  await expect(run({ ...job, reduce: max }, { home: scratch() })).rejects.toThrow(/not a copy/);
  expect(() => defineJob({ ...job, reduce: max })).toThrow(/needs its own `name`/);
});

test('a plan that never ends can be cancelled', async () => {
  const controller = new AbortController();
  globalThis.onPlan = () => controller.abort();
  const file = jobFile(
    `class Mapper { map() {} } class Data { plan() { onPlan(); return new Promise(() => {}); } load() {} }`,
    'data: Data',
  );
  await expect(run(file, { home: scratch(), signal: controller.signal })).rejects.toMatchObject({ code: 'CANCELLED' });
});

test('an input that is gone at a reload fails with DATA_CHANGED, and an async listener can fail a run', async () => {
  const file = jobFile(
    `import { readFileSync } from 'node:fs';
    class Mapper { map() { return new Promise(() => console.log('mapping')); } }
    class Data { load() { return readFileSync(import.meta.dirname + '/input.txt'); } }`,
    'data: Data',
  );
  const home = scratch();
  const onEvent = async ({ type }) => {
    if (type === 'log') throw new Error('enough');
  };
  await expect(run(file, { home, runId: 'r', onEvent })).rejects.toThrow('onEvent threw Error: enough');
  rmSync(join(file, '../input.txt'));
  await expect(resume('r', { home })).rejects.toMatchObject({
    code: 'DATA_CHANGED',
    message: expect.stringContaining('input.txt'),
  });
});

test('a barrel may re-export a type, a package may use top-level await, and import.meta is an object', async () => {
  const file = jobFile(
    `import { one } from './barrel.js';
    import { three } from 'late';
    const { filename } = import.meta;
    class Mapper { map() { return [one, three, filename]; } }`,
    '',
    {
      'barrel.ts': `export { Row, one } from './types.js';`,
      'types.ts': 'export interface Row {} export const one = 1;',
      'node_modules/late/package.json': '{ "type": "module", "main": "index.js" }',
      'node_modules/late/index.js': 'export const three = await Promise.resolve(3);',
    },
  );
  expect((await run(file, { home: scratch() })).result).toEqual([1, 3, file]);
});

test('a name can be imported from a package whose entry is an .mjs file', async () => {
  const file = jobFile(`import { two } from 'modern'; class Mapper { map() { return [two]; } }`, '', {
    'node_modules/modern/package.json': '{ "main": "index.mjs" }',
    'node_modules/modern/index.mjs': 'export const two = 2;',
  });
  expect((await run(file, { home: scratch() })).result).toEqual([2]);
});

test('neither a replacement that fails to import the job nor a TypeError in dispose() ends a recovery', async () => {
  const file = jobFile(
    `import { existsSync, rmSync, writeFileSync } from 'node:fs';
    const trap = import.meta.dirname + '/trap';
    if (existsSync(trap)) { rmSync(trap); throw new Error('passing'); }
    class Mapper {
      map(_, { attempt, partition }) {
        if (attempt === 0 && partition.index === 1) { writeFileSync(trap, ''); process.exit(1); }
        return [partition.index];
      }
      dispose() { null.close(); }
    }`,
  );
  const messages = [];
  const onEvent = ({ type, message }) => type === 'failure' && messages.push(message);
  const report = await run(file, { home: scratch(), partitions: 2, evaluators: 2, spares: 0, onEvent });
  expect(report).toMatchObject({ result: [0, 1], counts: { attempts: 2, failedEvaluators: 2, failedTasks: 3 } });
  expect(messages).toContainEqual(expect.stringContaining('importing the job threw Error: passing'));
});
