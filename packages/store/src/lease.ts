// A holder on another host shows that it lives by touching its claim. No verdict compares the clocks of two hosts.
import { randomUUID } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { cancelled } from '#engine/failure.js';

export const LEASE_MS = 15_000;
export const RENEWAL_MS = 1000;
/** Even a lease that looks long over is watched for this share of its length, as some file systems keep clients' times. */
const LEAST_WATCH = 1 / 5;
const POLL_MS = 100;

export interface Lease {
  ms: number;
  /** By the file system's clock. */
  renewedAt: number;
  /** Changes with each renewal, and with each claim. */
  stamp: string;
}

export function looksLapsed({ ms, renewedAt }: Lease, folder: string): boolean {
  return timeAt(folder) - renewedAt > ms;
}

/** Watches a lease until it runs out, or until `current` gives another. */
export async function staysUnrenewed(
  lease: Lease,
  folder: string,
  current: () => Lease | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  const leftMs = lease.renewedAt + lease.ms - timeAt(folder);
  const endsAt = performance.now() + Math.min(lease.ms, Math.max(LEAST_WATCH * lease.ms, leftMs));
  while (performance.now() < endsAt) {
    await setTimeout(POLL_MS);
    if (signal?.aborted) throw cancelled();
    if (current()?.stamp !== lease.stamp) return false;
  }
  return true;
}

/** The time by the clock that dates the folder's files. Where nothing can be written, this host's must do. */
function timeAt(folder: string): number {
  const probe = join(folder, `${randomUUID()}.tmp`);
  try {
    writeFileSync(probe, '');
    const { mtimeMs } = statSync(probe);
    rmSync(probe);
    return mtimeMs;
  } catch {
    return Date.now();
  }
}
