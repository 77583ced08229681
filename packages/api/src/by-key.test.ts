import { expect, test } from 'vitest';
import { byKey, concat, max, sum } from './index.js';

test('Maps merge in the order in which keys first came, and neither changes', () => {
  const left = new Map([
    ['b', 1],
    [7, 2],
  ]);
  const right = new Map([
    ['7', 5],
    ['b', 3],
  ]);
  expect([...byKey(sum)(left, right)]).toEqual([
    ['b', 4],
    [7, 2],
    ['7', 5],
  ]);
  expect([left.get('b'), left.size, right.get('b')]).toEqual([1, 2, 3]);
});

test('a record may have any word for a key', () => {
  const merged = byKey(sum)(JSON.parse('{"__proto__":1,"a":1}'), JSON.parse('{"__proto__":2,"constructor":4}'));
  expect(JSON.stringify(merged)).toBe('{"__proto__":3,"a":1,"constructor":4}');
});

test('the values take any reducer, with the left partitions first', () => {
  const by = byKey({ most: max, names: concat, pairs: byKey((a, b, { params }) => a + params + b) });
  const left = { x: { most: 1, names: ['l'], pairs: { k: 'l' } } };
  const right = { x: { most: 2, names: ['r'], pairs: { k: 'r' } }, y: { most: 0 } };
  expect(by(left, right, { params: '-' })).toEqual({
    x: { most: 2, names: ['l', 'r'], pairs: { k: 'l-r' } },
    y: { most: 0 },
  });
});

test.each([
  [sum, { a: 1 }, new Map(), 'one partition has a record, another a Map'],
  [sum, { a: [1] }, { a: [1, 2] }, 'sum cannot combine output.a'],
  [sum, new Map([[[1], 1]]), new Map([[[1], 1]]), 'cannot match a key that is an array of 1'],
  [{ n: sum }, { a: { n: 1 } }, { a: { n: 1, m: 1 } }, 'output.a.m has no reducer'],
  [() => {}, { a: 1 }, { a: 1 }, 'the reducer of output.a returned undefined'],
])('refusal %#', (reducer, left, right, message) => {
  expect(() => byKey(reducer)(left, right)).toThrow(
    expect.objectContaining({ code: 'BAD_REDUCE', message: expect.stringContaining(message) }),
  );
});

test('sum points to byKey, and byKey wants a reducer', () => {
  expect(() => sum({ a: 1 }, { b: 1 })).toThrow('byKey(sum)');
  expect(() => byKey('sum')).toThrow('byKey takes a reducer');
});
