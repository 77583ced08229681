import { lstatSync, mkdirSync } from 'node:fs';

/**
 * Makes the folder of a fleet's Unix sockets again, if a cleaner of temporary files has removed it. Another user could
 * have taken its name meanwhile, and would then be taken for the driver.
 */
export function restoreSocketFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return;
  throw new Error(`${path} is no longer a folder that only this user can enter`);
}

export function socketFileOf(address: string): string {
  return address.slice('ipc://'.length);
}
