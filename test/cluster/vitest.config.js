import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

if (process.getuid() !== 0) {
  console.error('The cluster tests need root: they start sshd and Slurm in network namespaces of their own.');
  process.exit(1);
}

const S3 = 'test/cluster/s3-*.cluster.ts';
const group = (groupOrder, settings) => ({ test: { ...base.test, sequence: { groupOrder }, ...settings } });

// A rig mostly waits, so four run at once. The S3 tests compute, and beside the rigs' many processes they would starve.
export default defineConfig({
  test: {
    projects: [
      group(1, { name: 'rigs', include: ['test/cluster/*.cluster.ts'], exclude: [S3], maxWorkers: 4 }),
      group(2, { name: 's3', include: [S3], maxWorkers: 2 }),
    ],
  },
});
