import { expect, test } from 'vitest';
import { parseGpus } from './gpus.js';

test("a job's details give each node's GPUs, of all types", () => {
  const details = `   NumNodes=4 JOB_GRES=gpu:7
     Nodes=n[1-2] CPU_IDs=0-7 Mem=500 GRES=gpu:2(IDX:0,2)
     Nodes=n3 CPU_IDs=0 Mem=500 GRES=gpu:2080ti:1(IDX:0),nic:4(IDX:0-3),gpu:a100:2(IDX:1-2)
     Nodes=n4 CPU_IDs=0 Mem=500 GRES=
   TresPerJob=gres:gpu:7`;
  expect(Object.fromEntries(parseGpus(details))).toEqual({ n1: 2, n2: 2, n3: 3, n4: 0 });
});
