import { expect, test } from 'vitest';
import { InputError, done, next, sum } from '#api';
import { runInProcess } from '#engine/testing.js';
import { algorithmJob } from '../algorithm-job.js';
import { defineParams, number } from '../params.js';
import { wholeNumber } from '../schema.js';
import { HOLD_OUT } from './params.js';

// Rows are powers of two, so a sum says which of them it holds.
const total = (rows = []) => rows.reduce((a, b) => a + b, 0);

class Mapper {
  calls = 0;
  map(_, { data, round }) {
    expect(++this.calls).toBe(round);
    return { training: total(data.training), heldOut: total(data.heldOut) };
  }
}

class Update {
  initialize({ random }) {
    return next(0, { state: ['kept', random(), random()] });
  }
  update({ training, heldOut }, { round, state, random, logger, params }) {
    if (round < (params.rounds ?? 2)) return next(0);
    if (params.rounds === 1 && !(training & 1)) throw new InputError('the first row is needed');
    logger.warn(`seen ${training}`);
    logger.info({ heldOut }, 'fit');
    return done({ training, state, drawn: random() }, { metrics: { loss: training, validationSum: heldOut } });
  }
}

const job = algorithmJob(
  {
    module: import.meta.url,
    params: defineParams({ ...HOLD_OUT, rounds: number(wholeNumber(1), { help: 'of each fit' }) }),
    map: Mapper,
    reduce: { training: sum, heldOut: sum },
    update: Update,
  },
  {
    rows: ({ data }) => data.training.length,
    split: ({ data }, marks) => ({
      training: data.training.filter((_, i) => !marks[i]),
      heldOut: data.training.filter((_, i) => marks[i]),
    }),
  },
);

const ROWS = Array.from({ length: 20 }, (_, i) => 1 << i);
const ALL = total(ROWS);
const countOf = (bits) => ROWS.filter((row) => bits & row).length;

async function fit(params, { edges = [0, 20], seed = 0 } = {}) {
  const data = edges.slice(1).map((end, i) => ({ training: ROWS.slice(edges[i], end) }));
  const logs = [];
  const report = await runInProcess(job, { params, data, seed, onEvent: (event) => logs.push(event) });
  const warnings = logs.filter(({ level }) => level === 'warn').map(({ message }) => message);
  return { ...report, warnings, heldOut: logs.flatMap(({ fields }) => fields?.heldOut ?? []) };
}

test('a fraction holds out that many rows, by seed and not by partitions, and fits on the rest', async () => {
  const { result, heldOut } = await fit({ validateFraction: 0.3 });
  expect([countOf(heldOut[0]), result.training + heldOut[0], result.state[0]]).toEqual([6, ALL, 'kept']);
  expect((await fit({ validateFraction: 0.3 }, { edges: [0, 3, 3, 11, 20] })).heldOut).toEqual(heldOut);
  expect((await fit({ validateFraction: 0.3 }, { seed: 1 })).heldOut).not.toEqual(heldOut);
  expect(countOf((await fit({ validateFraction: 0.001 })).heldOut[0])).toBe(1);
});

test("folds hold each row out once, report the mean and the spread, and give a plain run's result", async () => {
  const { resultHash, metrics, heldOut, warnings } = await fit({ folds: 3 }, { edges: [0, 9, 20] });
  const folds = heldOut.slice(1);
  expect([folds.map(countOf), total(folds)]).toEqual([[6, 7, 7], ALL]);
  const spread = Math.hypot(...folds.map((value) => value - ALL / 3)) / Math.sqrt(3);
  expect(metrics).toEqual({ loss: ALL, fold: 3, validationSum: ALL / 3, validationSumStd: expect.closeTo(spread, 6) });
  expect(resultHash).toBe((await fit({})).resultHash);
  expect(warnings).toEqual([`seen ${ALL}`]);
});

test('the folds are the same however long a fit takes, so that the trials of a sweep can be compared', async () => {
  const { heldOut } = await fit({ folds: 4, rounds: 2 });
  expect((await fit({ folds: 4, rounds: 5 })).heldOut).toEqual(heldOut);
  expect((await fit({ validateFraction: 0.25 })).heldOut).toEqual([heldOut[1]]);
});

test.each([
  [{ folds: 21 }, /has 20 usable rows, and --folds 21 needs 21/],
  [{ folds: 2, rounds: 1 }, /in fold [12], which is fitted on the other folds' rows: the first row is needed/],
  [{ folds: 1 }, /"folds": must be a whole number, 2 or more/],
  [{ validateFraction: 1 }, /above 0 and below 1/],
  [{ folds: 2, validate: 'a.csv' }, /"folds": cannot go with "validate"/],
])('%j is refused', async (params, message) => {
  await expect(fit(params)).rejects.toThrow(message);
});
