import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';

export const RUN_ID = /^\w[\w.-]{0,99}$/;

export function homeOf(home?: string): string {
  return resolve(home ?? (process.env.IMRU_HOME || '.imru'));
}

export function newRunId(): string {
  const stamp = new Date().toISOString().replace(/[-:]|\..*/g, '');
  return `${stamp.replace('T', '-')}-${randomBytes(3).toString('hex')}`;
}
