import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { example, root, start } from '../functional/harness.js';
import { createProject, exec, pack } from './project.js';

const base = mkdtempSync(join(tmpdir(), 'imru-package-'));
const source = join(base, 'source');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

// A repository of the working tree as it stands, so that changes are tested before they are committed.
beforeAll(async () => {
  const files = await exec(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(source, file));
  }
  await exec(source, 'git', 'init');
  await exec(source, 'git', 'add', '--all');
  await exec(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'test');
});

afterAll(() => rmSync(base, { recursive: true, force: true }));

describe.each([
  ['npm pack', 'packed', () => pack(base)],
  ['a git URL', 'cloned', () => `git+${pathToFileURL(source).href}`],
])('installed from %s', (_, name, specifier) => {
  const folder = join(base, name);
  const runId = 'first';
  const imru = async (...args) => JSON.parse(await exec(folder, 'node_modules/.bin/imru', ...args, '--json'));

  beforeAll(async () => {
    await createProject(folder, [await specifier(), `zod@${dependencies.zod}`]);
    cpSync(join(root, 'test/package/consumer'), folder, { recursive: true });
    cpSync(example('broadcast-reduce.ts'), join(folder, 'broadcast-reduce.ts'));
  });

  test('the CLI runs a TypeScript job', async () => {
    const report = await imru('run', 'broadcast-reduce.ts', '--set', 'dims=2', '--evaluators', '2', '--run-id', runId);
    expect(report.result).toEqual([1600, 1600]);
  });

  test('the CLI trains k-means', async () => {
    writeFileSync(join(folder, 'points.csv'), 'x,y\n0,0\n0,2\n10,10\n12,10\n');
    const { result } = await imru('train', 'kmeans', 'points.csv', '--k', '2');
    expect(result).toMatchObject({ rows: 4, features: ['x', 'y'], sizes: [2, 2], inertia: 4 });
  });

  test('the CLI runs a pipeline of a command and an algorithm', async () => {
    const steps = {
      write: { command: ['sh', '-c', 'printf "x\\n1\\n3\\n" > rows.csv'], outputs: ['rows.csv'] },
      fit: { job: 'kmeans', params: { file: 'rows.csv', k: 1 }, out: 'fit.json' },
    };
    writeFileSync(join(folder, 'pipeline.json'), JSON.stringify({ steps }));
    await imru('pipeline', 'pipeline.json');
    expect(JSON.parse(readFileSync(join(folder, 'fit.json'), 'utf8'))).toMatchObject({
      kind: 'kmeans',
      centers: [[2]],
    });
  });

  test('the CLI writes a report and serves the dashboard, with the licences of what is bundled', async () => {
    await exec(folder, 'node_modules/.bin/imru', 'report', runId, '--out', 'report.html');
    expect(readFileSync(join(folder, 'report.html'), 'utf8')).toMatch(
      /"job":"broadcast-reduce".*preact\s+The MIT License/s,
    );
    const ui = start(join(folder, 'node_modules/.bin/imru'), ['ui'], { cwd: folder });
    await ui.printed(/token=\w+\n/);
    const { runs } = await (await fetch(ui.output.stdout.trim().replace('/?', '/api/runs?'))).json();
    expect(runs).toContainEqual(expect.objectContaining({ runId, status: 'succeeded' }));
  });

  test('imru/predict compiles without the types of Node, and loads by require', async () => {
    const model = { format: 1, kind: 'linear', rows: 2, features: ['x'], coefficients: [2], intercept: 1 };
    const use = `fromJSON(${JSON.stringify(model)}, 'linear').predict([{ x: 3 }])`;
    mkdirSync(join(folder, 'page'));
    writeFileSync(join(folder, 'page/page.ts'), `import { fromJSON } from 'imru/predict';\nconsole.log(${use});`);
    const compilerOptions = { module: 'preserve', strict: true, noEmit: true, types: [], lib: ['es2022', 'dom'] };
    writeFileSync(join(folder, 'page/tsconfig.json'), JSON.stringify({ compilerOptions }));
    await exec(folder, join(root, 'node_modules/.bin/tsc'), '-p', 'page');
    expect(await exec(folder, process.execPath, '-p', `require('imru/predict').${use}`)).toBe('[ 7 ]\n');
  });

  test('a program that uses the library compiles under strict, and runs', async () => {
    await exec(folder, join(root, 'node_modules/.bin/tsc'));
    const output = JSON.parse(await exec(folder, process.execPath, 'built/main.js'));
    expect(output).toEqual({ result: [40, 40, 40], attempts: 2, sameHash: true, refusal: 'BAD_OPTION' });
  });
});
