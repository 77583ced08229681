import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

if (process.getuid() !== 0) {
  console.error('The cluster tests need root: they start sshd and Slurm in network namespaces of their own.');
  process.exit(1);
}

export default defineConfig({ test: { ...base.test, include: ['test/cluster/*.cluster.ts'], maxWorkers: 3 } });
