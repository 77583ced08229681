// Makes a bare clone ready: installs the locked packages if they are missing or stale, and builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const changedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const stale = changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');

// `npm ci` builds too, through the `prepare` script.
execSync(stale ? 'npm ci --include=dev' : 'npm run --silent build', { cwd: root, stdio: ['ignore', 2, 2] });
