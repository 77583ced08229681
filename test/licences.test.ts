import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const read = (...path) => readFileSync(join(fileURLToPath(new URL('..', import.meta.url)), ...path), 'utf8');

/** Some libraries of each bundle. The evaluator has inversify through another bundle, and the last three as strings. */
const BUNDLES = {
  'api/dist/inversify.js': ['@inversifyjs/core'],
  'cli/dist/bundle/main.js': ['@inversifyjs/core', '@aws-sdk/credential-provider-node'],
  'dashboard/dist/assets/page.js': ['preact', 'uplot'],
  'dashboard/dist/server/hono.js': ['hono', '@hono/node-server'],
  's3/dist/aws-config.js': ['@aws-sdk/credential-provider-node', '@smithy/core'],
  's3/dist/aws-protocol.js': ['@smithy/signature-v4', '@aws-sdk/xml-builder'],
  'worker/dist/agent.cjs': ['zeromq'],
  'worker/dist/evaluator.cjs': ['zeromq', 'msgpackr', '@inversifyjs/core', 'picomatch', 'fdir', '@smithy/signature-v4'],
};

test.each(Object.entries(BUNDLES))('the licences of the libraries in %s lie beside it', (bundle, libraries) => {
  const licences = read('packages', `${bundle}.licences.txt`);
  for (const library of libraries) {
    expect(licences.split('\n')).toContain(library);
    const folder = new URL(`../node_modules/${library}`, import.meta.url);
    const file = readdirSync(folder).find((name) => name.startsWith('LICENSE'));
    expect(licences).toContain(read('node_modules', library, file).trim());
  }
});

test('the page holds its licences too, since a report is passed on alone', () => {
  const page = 'packages/dashboard/dist/assets/page.js';
  expect(read(page)).toContain(read(`${page}.licences.txt`));
});
