import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fold, keyOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { planRoutes } from './routes.js';

/** Any placement at all: after a shrink, an evaluator's partitions are not neighbours. Evaluator 0 updates. */
const layouts = fc.record({
  owners: fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 80, size: 'max' }),
  hosts: fc.integer({ min: 1, max: 20 }),
  fanOut: fc.option(fc.integer({ min: 1, max: 5 }), { nil: undefined }),
  size: fc.constantFrom('small' as const, 'large' as const),
});

function forEveryLayout(check): void {
  const property = fc.property(layouts, ({ owners, hosts, fanOut, size }) => {
    const hostOf = (id: number): string => `host-${id % hosts}`;
    const plans = planRoutes({ update: 0, owners, hostOf }, fanOut);
    const routes = new Map([...plans].map(([id, plan]) => [id, plan.routes[size]]));
    check({ owners, hostOf, plans, routes, width: fanOut ?? (size === 'small' ? 16 : 2) });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
}

test('a broadcast reaches each evaluator once, and crosses to each other host once', () => {
  forEveryLayout(({ routes, hostOf, owners }) => {
    const reached = [0];
    const entered = [hostOf(0)];
    for (const id of reached) {
      for (const child of routes.get(id).children) {
        reached.push(child);
        if (hostOf(child) !== hostOf(id)) entered.push(hostOf(child));
      }
    }
    expect(reached.toSorted((a, b) => a - b)).toEqual([...new Set([0, ...owners])].sort((a, b) => a - b));
    expect(entered).toHaveLength(new Set(reached.map(hostOf)).size);
  });
});

test('nobody broadcasts to more peers than the fan-out', () => {
  forEveryLayout(({ routes, width }) => {
    for (const { children } of routes.values()) expect(children.length).toBeLessThanOrEqual(width);
  });
});

test('the update evaluator gathers at most the fan-out, and gets the total of the one reduction order', () => {
  forEveryLayout(({ routes, plans, owners, width }) => {
    const totals: string[] = [];
    let gathered = 0;
    const join = (left: string, right: string): string => `(${left} ${right})`;
    const isTotal = ([start, end]: Range, value: string): boolean =>
      end - start === owners.length && !!totals.push(value);
    const folds = new Map<number, Fold<string>>();
    for (const [id, { sends }] of routes) {
      const take = (range: Range, value: string): boolean => {
        const to = sends.find(([sent]: [Range]) => keyOf(sent) === keyOf(range))?.[1];
        if (to === undefined) return id === 0 && isTotal(range, value);
        expect(plans.get(id).peers.has(to) && plans.get(to).peers.has(id)).toBe(true);
        if (to === 0) gathered++;
        folds.get(to)!.add(range, value);
        return true;
      };
      folds.set(id, new Fold(owners.length, join, take));
    }
    const alone = new Fold(owners.length, join, isTotal);
    owners.forEach((owner: number, i: number) => folds.get(owner)!.add([i, i + 1], `${i}`));
    owners.forEach((_: number, i: number) => alone.add([i, i + 1], `${i}`));
    expect(totals).toEqual([totals[1], totals[1]]);
    expect(gathered).toBeLessThanOrEqual(Math.max(2, width));
  });
});

test.each([1, 10, 1000])('of 1,000 evaluators, %i to a host, none has more than 64 peers', (perHost) => {
  const owners = Array.from({ length: 1000 }, (_, i) => i + 1);
  const plans = planRoutes({ update: 0, owners, hostOf: (id) => `${Math.floor(id / perHost)}` });
  expect(Math.max(...[...plans.values()].map(({ peers }) => peers.size))).toBeLessThanOrEqual(64);
});
