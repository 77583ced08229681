import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { settledAt, stampOf } from '#engine/file-stamps.js';
import { Recent } from '#engine/recent.js';
import { bundleModule } from './bundle.js';
import type { Bundled } from './bundle.js';

const MAX_BUNDLES = 16;
/** They decide what an import means, and are no input of the bundle. */
const SETTINGS_FILES = ['package.json', 'tsconfig.json'];

type Stamps = [path: string, stamp: string | undefined][];

/** `bundleModule` for a fleet, which bundles a module again only when one of its files has changed. */
export function cachingBundler(): typeof bundleModule {
  const known = new Recent<{ bundled: Bundled; stamps: Stamps }>(MAX_BUNDLES);
  return async (build, file, policy) => {
    const name = JSON.stringify([file, policy]);
    const earlier = known.get(name);
    if (earlier?.stamps.every(([path, stamp]) => stampAt(path, Infinity) === stamp)) return earlier.bundled;
    const startedAt = Date.now();
    const bundled = await bundleModule(build, file, policy);
    const stamps: Stamps = withSettingsFiles(bundled.inputs).map((path) => [path, stampAt(path, startedAt)]);
    known.set(name, { bundled, stamps });
    return bundled;
  };
}

/** Undefined if the file may have been different at that time. */
function stampAt(path: string, time: number): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) return 'absent';
  return settledAt(stats) <= time ? stampOf(stats) : undefined;
}

function withSettingsFiles(inputs: readonly string[]): string[] {
  const folders = new Set(inputs.map(dirname));
  for (const folder of folders) folders.add(dirname(folder));
  return [...inputs, ...[...folders].flatMap((folder) => SETTINGS_FILES.map((name) => join(folder, name)))];
}
