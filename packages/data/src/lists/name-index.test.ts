import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NameIndex } from './name-index.js';

test('numbers names as a Map would, through many growths', () => {
  const names = Array.from({ length: 20_000 }, (_, i) => ['', '0', 'v', '99999'][i % 4] + ((i * 7919) % 3001));
  const [index, expected] = [new NameIndex(), new Map()];
  for (const name of names) if (!expected.has(name)) expected.set(name, expected.size);
  expect(names.filter((name) => index.add(name) !== expected.get(name))).toEqual([]);
  expect(NameIndex.unpack(index.pack()).join()).toBe([...expected.keys()].join());
});

test('tells apart names with one hash', () => {
  const index = new NameIndex();
  expect(['costarring', 'liquid', 'liquid', 'costarring'].map((name) => index.add(name))).toEqual([0, 1, 1, 0]);
});

test('finds and adds packed lists', () => {
  const lists = fc.uniqueArray(fc.string({ unit: fc.constantFrom('0', '1', 'é', '𝄞'), minLength: 1, maxLength: 3 }));
  fc.assert(
    fc.property(lists, lists, (ours, theirs) => {
      const index = new NameIndex();
      for (const name of ours) index.add(name);
      const packed = Buffer.from(theirs.map((name) => `${name}\n`).join(''));
      expect([...index.findAll(packed)]).toEqual(theirs.map((name) => ours.indexOf(name)));
      const all = [...new Set([...ours, ...theirs])];
      expect([...index.addAll(packed)]).toEqual(theirs.map((name) => all.indexOf(name)));
    }),
  );
});
