import { spawnSync } from 'node:child_process';
import { buildAws } from './build-aws.js';
import { buildDashboard } from './build-dashboard.js';
import { buildKernels } from './build-kernels.js';
import { buildCli, buildInversify } from './build-start-up.js';
import { buildWorker } from './build-worker.js';

const root = new URL('..', import.meta.url);

await buildKernels();
if (spawnSync('tsc -b', { cwd: root, shell: true, stdio: ['ignore', 2, 2] }).status !== 0) process.exit(1);
await Promise.all([buildInversify(), buildAws(), buildDashboard()]);
await Promise.all([buildWorker(), buildCli()]);
