import { expect, test } from 'vitest';
import { allocatedSlots } from './allocation.js';

test.each([
  ['8(x2),4', undefined, [8, 8, 4]],
  ['8', '1', [8]],
  ['12,4', '4', [3, 1]],
  ['4', '3', [3]],
  ['64(x3)', '6', [2, 2, 2]],
  [undefined, undefined, [1]],
])('CPUs %s with %s tasks give the slots %j', (SLURM_JOB_CPUS_PER_NODE, SLURM_NTASKS, slots) => {
  expect(allocatedSlots({ SLURM_JOB_CPUS_PER_NODE, SLURM_NTASKS })).toEqual(slots);
});
