import { execSync } from 'node:child_process';

const root = new URL('..', import.meta.url);

execSync('tsc -b', { cwd: root, stdio: ['ignore', 2, 2] });
