// A lock is a folder of numbered claims. The highest is the holder's. A claim is taken by linking a file to the next
// number, which only one process can do, and none is ever replaced: so two takers cannot both break a stale lock.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { hasCode, ifPresent } from './files.js';
import { sightOf, thisProcess } from './holder.js';
import type { Holder } from './holder.js';
import { parseRecord } from './json.js';
import { LEASE_MS, RENEWAL_MS, looksLapsed, staysUnrenewed } from './lease.js';
import type { Lease } from './lease.js';

/** What a claim says. Those of earlier releases have no lease. */
type Claimant = Holder & { leaseMs?: number; desk?: string; inThread?: boolean };

/**
 * A claim of this process. Its holder writes through its **desk**, a folder that the next taker deletes before it reads
 * anything. A draft there cannot be renamed afterwards, so even a holder that was frozen in mid-write changes nothing.
 */
export class Claim {
  private readonly renewal = setInterval(() => this.renew(), RENEWAL_MS).unref();

  constructor(
    private readonly folder: string,
    private readonly number: number,
    private readonly desk: string,
    /** Whether the holder before may still be alive, with files open. */
    readonly ousted: boolean,
  ) {}

  get held(): boolean {
    try {
      return fs.statSync(this.ownLink).isFile();
    } catch (error) {
      // Any other trouble is for a write to report.
      return !hasCode(error, 'ENOENT', 'ENOTDIR', 'ESTALE');
    }
  }

  /** Whether another claim has been made in the folder, as opposed to this one being deleted. */
  get superseded(): boolean {
    const { number, claimant } = readLatest(this.folder);
    return number > this.number || (claimant !== undefined && claimant.desk !== this.desk);
  }

  draft(): string {
    return join(this.folder, this.desk, `${randomUUID()}.tmp`);
  }

  release(): void {
    clearInterval(this.renewal);
    // Emptying a file works on a full disk too.
    ifPresent(() => fs.truncateSync(this.ownLink));
    clearDesk(this.folder, this.desk);
  }

  /** The claim's file under a name that is gone once it is lost. By then its number may be another's. */
  private get ownLink(): string {
    return join(this.folder, this.desk, 'claim');
  }

  /** Writing the first byte again has the file system set the time. */
  private renew(): void {
    try {
      fs.writeFileSync(this.ownLink, '{', { flag: 'r+' });
    } catch {
      if (!this.held) clearInterval(this.renewal);
    }
  }
}

/** `lapsed` is a lease that `outwait` has seen run out. */
export function takeLock(folder: string, lapsed?: Lease): { claim: Claim } | { claim?: undefined; holder: Holder } {
  for (;;) {
    try {
      // Not recursive: a run that has just been removed must stay so.
      fs.mkdirSync(folder);
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    const { number, holder, lease } = look(folder);
    if (holder && !(lease && lease.stamp === lapsed?.stamp)) return { holder };
    const desk = `${number + 1}.${randomUUID()}`;
    try {
      fs.mkdirSync(join(folder, desk));
      const claimant: Claimant = { ...thisProcess(), leaseMs: LEASE_MS, desk, inThread: !isMainThread };
      fs.writeFileSync(join(folder, desk, 'claim'), JSON.stringify(claimant));
      fs.linkSync(join(folder, desk, 'claim'), join(folder, String(number + 1)));
      for (const name of fs.readdirSync(folder)) {
        if (/^\d+\./.test(name) && parseInt(name, 10) <= number) clearDesk(folder, name);
      }
      return { claim: new Claim(folder, number + 1, desk, holder !== undefined) };
    } catch (error) {
      ifPresent(() => fs.truncateSync(join(folder, desk, 'claim')));
      clearDesk(folder, desk);
      // A rival has taken the number, and a later one may have cleared this desk.
      if (!hasCode(error, 'EEXIST', 'ENOENT') || (hasCode(error, 'ENOENT') && !fs.existsSync(folder))) throw error;
    }
  }
}

/** The process that holds the lock, as far as one look can tell. Nothing may be taken or deleted on its word. */
export function lockHolder(folder: string): Holder | undefined {
  const { holder, lease } = look(folder);
  return lease && looksLapsed(lease, folder) ? undefined : holder;
}

export interface Patience {
  signal?: AbortSignal;
  /** Hears that a wait of up to `limitMs` begins. */
  onWait?: (holder: Holder, limitMs: number) => void;
}

/** Finds the live holder, if there is one. Of one that is out of sight, only watching its lease can tell. */
export async function outwait(
  folder: string,
  { signal, onWait }: Patience = {},
): Promise<{ holder?: Holder; lapsed?: Lease }> {
  const { holder, lease } = look(folder);
  if (!holder || !lease) return { holder };
  onWait?.(holder, lease.ms);
  const isLapsed = await staysUnrenewed(lease, folder, () => look(folder).lease, signal);
  return isLapsed ? { lapsed: lease } : { holder: look(folder).holder };
}

/** The latest claim's holder, unless it is known to be dead, and its lease if nothing else can tell. */
function look(folder: string): { number: number; holder?: Holder; lease?: Lease } {
  const { number, claimant, renewedAt } = readLatest(folder);
  const sight = claimant && sightOf(claimant);
  if (!claimant || sight === 'dead') return { number };
  const { leaseMs, desk, inThread } = claimant;
  // A worker thread can be terminated while its process lives on.
  const isLeased = (sight === 'unseen' || inThread) && typeof leaseMs === 'number';
  return {
    number,
    holder: claimant,
    lease: isLeased ? { ms: leaseMs, renewedAt, stamp: `${desk} ${renewedAt}` } : undefined,
  };
}

function readLatest(folder: string): { number: number; claimant?: Claimant; renewedAt: number } {
  const names = ifPresent(() => fs.readdirSync(folder)) ?? [];
  const number = names.reduce((most, name) => (/^\d+$/.test(name) ? Math.max(most, Number(name)) : most), 0);
  // NFS answers a stat from its cache, but asks the server when a file is opened.
  const file = ifPresent(() => fs.openSync(join(folder, String(number)), 'r'));
  if (file === undefined) return { number, renewedAt: 0 };
  try {
    return { number, claimant: parseRecord(fs.readFileSync(file, 'utf8')), renewedAt: fs.fstatSync(file).mtimeMs };
  } finally {
    fs.closeSync(file);
  }
}

/** Its holder may be putting a draft there at this moment, hence the retries. */
function clearDesk(folder: string, desk: string): void {
  ifPresent(() => fs.rmSync(join(folder, desk), { recursive: true, force: true, maxRetries: 5 }));
}
