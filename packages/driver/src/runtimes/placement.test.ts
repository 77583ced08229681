import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Occupancy } from './occupancy.js';
import { placeLaunches, spread } from './placement.js';

const host = (name, slots, used = 0, resting = false) => ({ name, slots, used, resting });
const place = (count, ...hosts) => spread.place(count, hosts).join('');

test('equal hosts get equal shares', () => {
  expect(place(6, host('a', 8), host('b', 8), host('c', 8))).toBe('aabbcc');
});

test('the host with the most free slots comes first', () => {
  expect(place(2, host('a', 4, 3), host('b', 4, 1))).toBe('bb');
});

test('full hosts are overfilled in proportion to their slots', () => {
  expect(place(8, host('a', 1), host('b', 3))).toBe('aabbbbbb');
});

test('a resting host is used only when all are resting', () => {
  expect(place(2, host('a', 8, 0, true), host('b', 1, 1))).toBe('bb');
  expect(place(2, host('a', 1, 0, true), host('b', 1, 0, true))).toBe('ab');
});

test("a fleet's update evaluators join their runs' mappers, and take no slot", () => {
  const occupancy = new Occupancy();
  const hosts = [host('a', 1), host('b', 2)];
  const launch = (first, slots) =>
    placeLaunches(
      spread,
      slots.map((slot, i) => ({ id: first + i, slot })),
      hosts,
      occupancy,
    )
      .map(([, name]) => name)
      .join('');
  expect([launch(0, [0, 1, 0, 1]), launch(4, [0, 1])]).toEqual(['aabb', 'bb']);
  occupancy.vacate(1);
  expect(launch(6, [1])).toBe('a');
});

test("a host's evaluators are adjacent, and none is overfilled while another has room", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(sizes, fc.nat(60), (slots, count) => {
      const names = spread.place(
        count,
        slots.map((each, i) => host(String(i), each)),
      );
      expect(names).toHaveLength(count);
      expect(names).toEqual(names.toSorted());
      const free = slots.map((each, i) => each - names.filter((name) => name === String(i)).length);
      expect(free.some((n) => n < 0) && free.some((n) => n > 0)).toBe(false);
    }),
  );
});
