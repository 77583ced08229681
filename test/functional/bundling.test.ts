import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { imru, jobSource, project, root, scratch, start } from './harness.js';

const resultOf = async (folder, file = 'job.ts') =>
  (await run(join(folder, file), { home: scratch(), spares: 0 })).result;

function withPackages(files) {
  const folder = project(files);
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

test('a job with decorators runs from a folder with no node_modules and no tsconfig', async () => {
  const folder = project({
    'job.ts': `import 'reflect-metadata';
      import { inject, injectable } from 'inversify';
      import { Params, Partition, MapFunction, defineJob, done, next, sum } from 'imru';
      @injectable()
      class Mapper implements MapFunction {
        @inject(Partition) partition!: Partition;
        private readonly buffer = new Float64Array(this.params.dims);
        constructor(@inject(Params) private readonly params: { dims: number }) {}
        map() { return this.buffer.fill(this.partition.count); }
      }
      class Update { initialize() { return next(0); } update(total) { return done(total); } }
      export default defineJob({
        module: import.meta.url, params: { dims: 2 }, partitions: 1, map: Mapper, reduce: sum, update: Update,
      });`,
  });
  expect(await resultOf(folder)).toEqual(Float64Array.of(1, 1));
});

test("imports follow the user's tsconfig paths, and each module keeps its location", async () => {
  const folder = project({
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@lib/*": ["./lib é/*"] } } }',
    'lib é/where.ts': `import { readFileSync } from 'node:fs';
      export const url: string = import.meta.url;
      export const note = readFileSync(new URL('note.json', import.meta.url), 'utf8');`,
    'lib é/note.json': '"beside the module"',
    'old/where.cjs': 'module.exports = __dirname;',
    'job.ts': jobSource('[import.meta.url, url, note, old, json, (await import("node:path")).sep]', {
      head: `import { note, url } from '@lib/where'; import json from '@lib/note.json';
        import old from './old/where.cjs';`,
    }),
  });
  const urlOf = (file) => pathToFileURL(join(folder, file)).href;
  expect(await resultOf(folder)).toEqual([
    urlOf('job.ts'),
    urlOf('lib é/where.ts'),
    '"beside the module"',
    join(folder, 'old'),
    'beside the module',
    '/',
  ]);
});

test('an external package with a native addon is loaded on the evaluator', async () => {
  const head = "import { version } from 'zeromq';";
  const folder = withPackages({ 'job.ts': jobSource('version', { head, parts: "external: ['zeromq']" }) });
  expect(await resultOf(folder)).toBe((await import('zeromq')).version);
});

test('an external package may be an ES module', async () => {
  const folder = project({
    'node_modules/modern/package.json': '{ "type": "module", "exports": "./index.js" }',
    'node_modules/modern/index.js': "export default 'default'; export const named = 'named';",
    'package.json': '{ "type": "module" }',
    'job.js': jobSource('[modern, named]', {
      head: "import modern, { named } from 'modern';",
      parts: "external: ['modern']",
    }),
  });
  expect(await resultOf(folder, 'job.js')).toEqual(['default', 'named']);
});

test('a package is read alike by the driver and by evaluators', async () => {
  const folder = project({
    'node_modules/modern/package.json': '{ "type": "module", "exports": { "import": "./index.js" } }',
    'node_modules/modern/index.js': 'export default () => 42;',
    'package.json': '{ "type": "module" }',
    'job.js': jobSource('[answer(), context.params.n]', {
      head: "import answer from 'modern';",
      parts: 'params: { n: answer() }',
    }),
  });
  expect(await resultOf(folder, 'job.js')).toEqual([42, 42]);
});

test('a zod schema checks --set, and reads each value as the type that it wants', async () => {
  const schema = `z.object({ rate: z.number().positive().default(0.1), tag: z.string(), layers: z.array(z.int()) })`;
  const cwd = withPackages({
    'job.ts': jobSource('context.params', { head: "import { z } from 'zod';", parts: `params: ${schema}` }),
  });
  const given = ['run', 'job.ts', '--json', '--spares', '0', '--set', 'tag=007', '--set', 'layers=[64,32]'];
  expect((await imru(given, { cwd })).report.result).toEqual({ rate: 0.1, tag: '007', layers: [64, 32] });
  const { code, report } = await imru([...given, '--set', 'rate=-1'], { cwd });
  expect(code).toBe(2);
  expect(report.error.message).toMatch(/parameter "rate": Too small/);
});

test.each([
  ['module.exports = job;', 'job.cjs'],
  ['exports.job = job;', 'job.js'],
])('a CommonJS job that ends in %s runs itself', async (exporting, file) => {
  const folder = project({
    [file]: `const { defineJob, done, isMain, next, sum } = require('imru');
      const { run } = require('imru/driver');
      class Mapper { map(input) { return input; } }
      class Update { initialize() { return next(3); } update(total) { return done(total); } }
      const job = defineJob({ module: __filename, partitions: 2, map: Mapper, reduce: sum, update: Update });
      ${exporting}
      if (isMain(__filename)) run(job, { evaluators: 1, spares: 0 }).then(({ result }) => console.log(result + ''));`,
    'node_modules/.keep': '',
  });
  symlinkSync(root, join(folder, 'node_modules/imru'));
  expect(await start(process.execPath, [file], { cwd: folder }).ended).toMatchObject({ code: 0, stdout: '6\n' });
});
