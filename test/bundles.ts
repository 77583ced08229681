import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { imru, project, root } from './functional/harness.js';
import { TABLE_MODELS, csvOf, rowsOf } from './models.js';

/** A program of a user's, bundled with what it imports from imru. */
export async function bundle(contents, options) {
  const stdin = { contents, resolveDir: root };
  const built = await build({ stdin, bundle: true, write: false, metafile: true, logLevel: 'silent', ...options });
  return { code: built.outputFiles[0].text, inputs: Object.keys(built.metafile.inputs) };
}

const stored = (kind) => JSON.parse(readFileSync(join(root, `packages/ml/src/model/format-1/${kind}.json`), 'utf8'));

/** A model of every kind, rows for it as JSON has them, and the numbers that `imru predict` gives for those rows. */
export async function casesWithAnswers() {
  const table = rowsOf(200);
  const tables = ['linear', 'logistic, three classes', 'kmeans', 'gbt, numbers', 'gbt, two classes'];
  const pairs = [
    { user: 'ann', item: 8 },
    { user: 'cy', item: 7 },
  ];
  const cases = [
    ...tables.map((name) => ({ json: TABLE_MODELS[name], rows: table, csv: csvOf(table), names: 0 })),
    { json: stored('als'), rows: pairs, csv: csvOf(pairs), names: 2 },
    { json: stored('pagerank'), rows: ['constructor', 7], csv: 'vertex\nconstructor\n7\n', names: 1 },
  ];
  const answers = [];
  for (const { json, csv, names } of cases) {
    const cwd = project({ 'model.json': JSON.stringify(json), 'rows.csv': csv });
    const { code, stdout, stderr } = await imru(['predict', 'model.json', 'rows.csv', '--raw-text'], { cwd });
    if (code !== 0) throw new Error(stderr);
    const [, ...lines] = stdout.match(/.+/g);
    answers.push(lines.map((line) => line.split(',').slice(names)));
  }
  return { cases: JSON.stringify(cases.map(({ json, rows }) => ({ json, rows }))), answers };
}

/** The source of a function that gives the same cells from a loaded model. */
export const CELLS_OF = `(model, rows) => {
  const probabilities = model.classes ? model.probabilities(rows) : [];
  return model.predict(rows).map((prediction, i) => [prediction, ...(probabilities[i] ?? [])].map(String));
}`;
