import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';

/** A circle of imports, of types and lazy ones too, that can be reached from `file`. */
function findCircle(file: string, path: string[] = [], cleared = new Set()): string[] | undefined {
  if (path.includes(file)) return [...path.slice(path.indexOf(file)), file].map((each) => basename(each));
  if (cleared.has(file)) return undefined;
  for (const [, target] of readFileSync(new URL(file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)\.js'/g)) {
    const circle = findCircle(new URL(`${target}.ts`, file).href, [...path, file], cleared);
    if (circle) return circle;
  }
  cleared.add(file);
  return undefined;
}

test.each(['../options.ts', './select.ts'])('no circle of imports lies below %s', (name) => {
  expect(findCircle(new URL(name, import.meta.url).href)).toBeUndefined();
});
