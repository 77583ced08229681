import { spawnSync } from 'node:child_process';

const root = new URL('..', import.meta.url);

if (spawnSync('tsc -b', { cwd: root, shell: true, stdio: ['ignore', 2, 2] }).status !== 0) process.exit(1);
