import { accessSync, constants, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { badOption } from '#api/errors.js';
import { userFolder } from '#disk/own-folder.js';
import { fingerprint } from '#engine/fingerprint.js';
import { hasCode } from '#store/files.js';

const PLAIN = /^[\w./-]+$/;

/**
 * A name for a configuration file that `ssh -F` can take. For a jump host, ssh writes that name into a shell command
 * with no quotes, so a name that a shell would change is replaced by that of a link. Later runs use the link again.
 */
export function plainConfigPath(path: string): string {
  if (PLAIN.test(path)) return path;
  const link = join(userFolder(), `ssh-config-${fingerprint(resolve(path))}`);
  if (!PLAIN.test(link)) throw badOption('give --ssh-config a path of letters, digits, ".", "-", "_" and "/" alone');
  try {
    accessSync(path, constants.R_OK);
    symlinkSync(resolve(path), link);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw badOption(`cannot read --ssh-config: ${(error as Error).message}`);
  }
  return link;
}
