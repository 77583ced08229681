import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const PACKAGES = fileURLToPath(new URL('../packages', import.meta.url));

/** What each package stands on. It may also import whatever those may. */
const FLOORS = {
  api: [],
  text: [],
  s3: ['api'],
  disk: ['s3', 'text'],
  engine: ['disk'],
  protocol: ['engine'],
  store: ['engine'],
  trace: ['store'],
  spawn: ['protocol'],
  worker: ['spawn'],
  driver: ['spawn', 'trace'],
  workflow: ['driver'],
  dashboard: ['trace', 'ml'],
  cells: ['api'],
  data: ['disk', 'cells'],
  predict: ['cells'],
  ml: ['data', 'predict'],
  cli: ['workflow', 'dashboard', 'ml'],
};

/** Written as a user would write them, on public entry points alone. Model files are no part of a job, so ml shares them with predict. */
const LIBRARIES = ['data', 'ml'];

const below = (name) => FLOORS[name].flatMap((floor) => [floor, ...below(floor)]);

const specifiersOf = (source) =>
  [...source.matchAll(/\b(?:from|import|require)\s*\(?\s*'([^'\n]+)'/g)].map((match) => match[1]);

/** The specifiers in `source`, the text of `file` within packages/, that break the order. */
function violations(file, source) {
  const [owner] = file.split(sep);
  return specifiersOf(source).filter((specifier) => {
    if (specifier.startsWith('.')) {
      return relative(PACKAGES, resolve(PACKAGES, dirname(file), specifier)).split(sep)[0] !== owner;
    }
    if (!specifier.startsWith('#')) return /^imru(\/|$)/.test(specifier);
    const [target, inner] = specifier.slice(1).split('/');
    return !below(owner).includes(target) || (LIBRARIES.includes(owner) && inner !== undefined && target !== 'predict');
  });
}

function sourcesOf(name) {
  return readdirSync(join(PACKAGES, name, 'src'), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file) && !file.endsWith('.test.ts'))
    .map((file) => join(name, 'src', file));
}

test.each(readdirSync(PACKAGES))('%s imports only what lies below it', (name) => {
  expect(FLOORS).toHaveProperty(name);
  const files = sourcesOf(name);
  expect(files).not.toEqual([]);
  const found = files.flatMap((file) =>
    violations(file, readFileSync(join(PACKAGES, file), 'utf8')).map((specifier) => `${file} imports ${specifier}`),
  );
  expect(found).toEqual([]);
});

/** A circle among `sources`, by their paths, if there is one. Imports of types count too. */
function circleIn(sources) {
  const stem = (path) => path.replace(/\.(js|tsx?)$/, '');
  const imports = new Map(
    Object.entries(sources).map(([file, source]) => [
      stem(file),
      specifiersOf(source).flatMap((specifier) =>
        specifier.startsWith('.') ? stem(join(dirname(file), specifier)) : [],
      ),
    ]),
  );
  const cleared = new Set();
  const walk = (file, trail) => {
    if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    for (const next of imports.get(file) ?? []) {
      const circle = walk(next, [...trail, file]);
      if (circle) return circle;
    }
    cleared.add(file);
    return undefined;
  };
  return [...imports.keys()].map((file) => walk(file, [])).find(Boolean);
}

// The order of the packages leaves no way round through another.
test.each(readdirSync(PACKAGES))('no files of %s import each other in a circle', (name) => {
  const sources = sourcesOf(name).map((file) => [file, readFileSync(join(PACKAGES, file), 'utf8')]);
  expect(circleIn(Object.fromEntries(sources))).toBeUndefined();
});

test('the search for circles finds one through a type and a late import', () => {
  const sources = { 'a.ts': "import type { B } from './x/b.js';", 'x/b.tsx': "await import('../a.js');" };
  expect(circleIn(sources)).toEqual(['a', 'x/b', 'a']);
});

test('data reaches files through Files and disk alone', () => {
  expect(sourcesOf('data').filter((file) => readFileSync(join(PACKAGES, file), 'utf8').includes('node:fs'))).toEqual(
    [],
  );
});

test.each([
  ['driver', "import type { Ports } from '#worker/ports.js';"],
  ['engine', "await import('#protocol/frame.js');"],
  ['ml', "import { isRecord } from '#api/values.js';"],
  ['data', "export { run } from '#driver';"],
  ['api', "import '../../engine/src/codec.js';"],
])('the rule catches %s with %s', (name, source) => {
  expect(violations(join(name, 'src', 'file.ts'), source)).toHaveLength(1);
});
