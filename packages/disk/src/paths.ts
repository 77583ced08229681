import { resolve } from 'node:path';

export function isS3(path: unknown): boolean {
  return typeof path === 'string' && path.startsWith('s3://');
}

/** As `resolve`, which would take an object's path for a relative one. */
export function resolvePath(folder: string, path: string): string {
  return isS3(path) ? path : resolve(folder, path);
}

/** As `join`, which would make one slash of the two in an object's path. */
export function pathIn(folder: string, name: string): string {
  return `${folder.replace(/\/$/, '')}/${name}`;
}
