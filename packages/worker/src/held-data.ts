import { assert } from '#api/assert.js';
import { FileWatch } from '#engine/file-stamps.js';
import type { StampedFiles } from '#engine/file-stamps.js';
import { checksumData, examineData, fingerprint, fingerprintData } from '#engine/fingerprint.js';
import { Loader, loadPartition } from '#engine/load.js';
import type { LoadedPartition } from '#engine/load.js';
import { localFiles } from '#engine/local-files.js';
import type { Scope } from '#engine/scope.js';
import type { Affinity, Holding, Setup } from '#protocol/messages.js';
import type { Ports } from './ports.js';

const MIB = 1024 * 1024;
/** Data keeps the module that loaded it alive, however small the data is. */
const MAX_MODULES = 32;

/** A partition that a run has the use of, until it disposes of it. */
export interface Acquired extends LoadedPartition {
  /** Undefined for data that came with the run, and so cannot differ. */
  readonly fingerprint?: string;
  /** How long it took to load, in whichever run that was. */
  readonly loadMs: number;
  /** Of data that `dispose` would keep for later runs: disposes of it for good. */
  readonly forget?: () => Promise<void>;
}

interface Entry {
  readonly name: string;
  readonly loaded: LoadedPartition;
  readonly fingerprint: string;
  readonly checksum: string;
  readonly bytes: number;
  readonly loadMs: number;
  readonly watch: FileWatch;
  /** Set if the loader drew from `random`. */
  readonly seed?: number;
  readonly loadedIn: number;
  /** The run that used it last, counted from this evaluator's first. */
  usedIn: number;
  affinity: Affinity;
}

/** Loads partitions, and keeps those that have a key for later runs. The least recently used go first. */
export class HeldData {
  private readonly unused = new Map<string, Entry>();
  /** Of the entries in use too. */
  bytes = 0;
  /** The fleet's cap, if it has one. */
  private limitMb?: number;
  /** Dropped, and maybe not yet freed. */
  private uncollectedBytes = 0;
  private run = 0;
  private warned = false;

  constructor(private readonly ports: Pick<Ports, 'holdBytes' | 'idleBytes' | 'collect' | 'now'>) {}

  get holdings(): Holding[] {
    const byRun = new Map<number, Holding>();
    for (const { usedIn, affinity, loaded, bytes } of this.unused.values()) {
      const holding = byRun.get(usedIn) ?? { affinity, partitions: [], bytes: 0 };
      holding.partitions.push(loaded.partition.index);
      holding.bytes += bytes;
      byRun.set(usedIn, holding);
    }
    return [...byRun.values()];
  }

  /** `part` is the partition's entry in the plan. */
  async acquire(scope: Scope, { hold, inMemory }: Setup, index: number, part: Uint8Array): Promise<Acquired> {
    const type = inMemory ? undefined : scope.job.data;
    if (hold) this.limitMb = hold.limitMb;
    const since = this.ports.now();
    const unshared = (loaded: LoadedPartition, print = fingerprintData(loaded.data)): Acquired => ({
      ...loaded,
      fingerprint: print,
      loadMs: this.ports.now() - since,
    });
    if (!type || !hold) await this.makeRoom();
    if (!type) return { ...(await loadPartition(scope, index, part, inMemory)), loadMs: this.ports.now() - since };
    if (!hold) return unshared(await loadPartition(scope, index, part, false));

    const { files = localFiles, seed } = scope;
    const watch = new FileWatch(files);
    const loader = await Loader.build(type, { ...scope, files: watch.files }, index, part);
    const key = await loader.key();
    if (key === undefined) {
      await this.makeRoom();
      return unshared(await loader.load());
    }

    const affinity = { ...hold.affinity, params: hold.affinity.params.filter(([it]) => loader.paramsRead.has(it)) };
    const name = fingerprint([affinity.loader, index, key]);
    const known = await this.findSound(name, seed, files);
    if (known) {
      await loader.discard();
      this.unused.delete(name);
      return this.lend(Object.assign(known, { affinity, usedIn: this.run }), loader);
    }

    await this.makeRoom();
    const loaded = await loader.load();
    const { opaque, ...found } = examineData(loaded.data);
    if (opaque) {
      if (!this.warned) scope.logger.child({ imruTask: index }).warn(notShared(type.name, opaque));
      this.warned = true;
      return unshared(loaded, found.fingerprint);
    }
    this.bytes += found.bytes;
    await this.dropWhile(() => this.bytes > this.limitBytes);
    const origin = { seed: loader.drewRandom ? seed : undefined, loadedIn: this.run, usedIn: this.run };
    return this.lend(
      {
        name,
        loaded,
        ...found,
        checksum: checksumData(loaded.data),
        loadMs: this.ports.now() - since,
        watch,
        affinity,
        ...origin,
      },
      loader,
    );
  }

  /** After a run, which has disposed of all that it acquired. Unless told to `hold`, it keeps nothing. */
  async endRun(hold: boolean): Promise<void> {
    this.run++;
    this.warned = false;
    const modules = new Set(this.latestFirst.map(({ loadedIn }) => loadedIn));
    const kept = new Set([...modules].slice(0, hold ? MAX_MODULES : 0));
    for (const entry of this.unused.values()) if (!kept.has(entry.loadedIn)) await this.drop(entry);
    await this.dropWhile(() => this.bytes > this.limitBytes);
  }

  private get limitBytes(): number {
    return this.limitMb === undefined ? this.ports.holdBytes : this.limitMb * MIB;
  }

  /** An entry that is not what a load would give now is dropped. The checksum tells whether a mapper has changed it. */
  private async findSound(name: string, seed: number, files: StampedFiles): Promise<Entry | undefined> {
    const entry = this.unused.get(name);
    if (!entry) return undefined;
    const hasSameSources = (entry.seed ?? seed) === seed && (await entry.watch.unchanged(files));
    if (hasSameSources && checksumData(entry.loaded.data) === entry.checksum) return entry;
    await this.drop(entry);
    return undefined;
  }

  /** Nobody knows how much a load will take, and a run that fits its memory limit alone should fit it here. */
  private async makeRoom(): Promise<void> {
    const { idleBytes } = this.ports;
    if (idleBytes === undefined) return;
    const unusedBytes = (): number => [...this.unused.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    if (this.limitMb === undefined) await this.dropWhile(() => unusedBytes() > idleBytes);
    if (this.uncollectedBytes <= idleBytes) return;
    this.uncollectedBytes = 0;
    await this.ports.collect?.();
  }

  /** A run loads in rising order. If its first partitions went first, each load would push out one still to come. */
  private get latestFirst(): Entry[] {
    const indexOf = ({ loaded }: Entry): number => loaded.partition.index;
    return [...this.unused.values()].sort((a, b) => b.usedIn - a.usedIn || indexOf(a) - indexOf(b));
  }

  private lend(entry: Entry, { partition }: Loader): Acquired {
    const dispose = (): Promise<void> => {
      assert(!this.unused.has(entry.name), 'data is given back once');
      this.unused.set(entry.name, entry);
      return Promise.resolve();
    };
    return {
      partition,
      data: entry.loaded.data,
      fingerprint: entry.fingerprint,
      loadMs: entry.loadMs,
      dispose,
      forget: () => this.drop(entry),
    };
  }

  private async dropWhile(isFull: () => boolean): Promise<void> {
    if (!isFull()) return;
    for (const entry of this.latestFirst.reverse()) if (isFull()) await this.drop(entry);
  }

  private async drop({ name, bytes, loaded }: Entry): Promise<void> {
    this.unused.delete(name);
    this.bytes -= bytes;
    this.uncollectedBytes += bytes;
    // The run that loaded it is over, and no other is to blame.
    await loaded.dispose().catch(() => {});
  }
}

function notShared(loader: string, opaque: string): string {
  const why = `its data holds ${opaque}, which belongs to this run's copy of the module`;
  return `${loader} has a key, but loads in every run: ${why}; return records, arrays, Maps, Sets and typed arrays`;
}
