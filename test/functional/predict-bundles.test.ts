import { expect, test } from 'vitest';
import { CELLS_OF, bundle, casesWithAnswers } from '../bundles.js';
import { project, start } from './harness.js';

test('imru/predict needs no built-in and no package, and is under 30 kB', async () => {
  const { code, inputs } = await bundle("export * from 'imru/predict';", { format: 'esm', minify: true });
  expect(inputs.filter((path) => !/^(<stdin>$|packages\/)/.test(path))).toEqual([]);
  expect(code).not.toMatch(/\b(process\.|Buffer\.|require\(|eval\(|Function\()/);
  expect(Buffer.byteLength(code)).toBeLessThan(30_000);
});

const OPENERS = {
  'imru/predict': "import { fromJSON as open } from 'imru/predict';",
  'imru/ml': `import { writeFileSync } from 'node:fs';
    import { loadModel } from 'imru/ml';
    const open = (json) => (writeFileSync('model.json', JSON.stringify(json)), loadModel('model.json'));`,
};

test("ESM and CommonJS bundles of fromJSON and of loadModel give the CLI's numbers", async () => {
  const { cases, answers } = await casesWithAnswers();
  for (const [entry, opener] of Object.entries(OPENERS)) {
    for (const [format, file] of Object.entries({ esm: 'app.mjs', cjs: 'app.cjs' })) {
      const program = `${opener}
        console.log(JSON.stringify(${cases}.map(({ json, rows }) => (${CELLS_OF})(open(json), rows))));`;
      const cwd = project({ [file]: (await bundle(program, { format, platform: 'node' })).code });
      const { stdout, stderr } = await start(process.execPath, [file], { cwd }).ended;
      expect(stderr, `${entry}, ${format}`).toBe('');
      expect(JSON.parse(stdout), `${entry}, ${format}`).toEqual(answers);
    }
  }
});
