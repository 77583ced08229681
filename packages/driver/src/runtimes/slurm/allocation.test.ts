import { expect, test } from 'vitest';
import { allocatedSlots, expandNodes } from './allocation.js';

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

test.each([
  ['', []],
  ['gpu-1', ['gpu-1']],
  ['login,n[08-10,12],x', ['login', 'n08', 'n09', 'n10', 'n12', 'x']],
  ['r[1-2]n[9-10]', ['r1n9', 'r1n10', 'r2n9', 'r2n10']],
])('the node list %j is %j', (list, names) => {
  expect(expandNodes(list)).toEqual(names);
});
