import { closeSync, openSync } from 'node:fs';
import { badOption } from '#engine/plan.js';

/**
 * A name for a configuration file that `ssh -F` can take, until it is closed. For a jump host, ssh writes that name
 * into a shell command with no quotes, so a name that a shell would change is replaced by that of an open descriptor.
 */
export function openConfig(path: string): { path: string; close(): void } {
  if (/^[\w./-]+$/.test(path)) return { path, close() {} };
  try {
    const descriptor = openSync(path, 'r');
    return { path: `/proc/${process.pid}/fd/${descriptor}`, close: () => closeSync(descriptor) };
  } catch (error) {
    throw badOption(`cannot read --ssh-config: ${(error as Error).message}`);
  }
}
