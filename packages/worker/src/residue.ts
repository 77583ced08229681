import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import type { Job } from '#api/job.js';

/** A write that nobody awaited, or a socket that is closing, gets this long to end. */
const WAITS_MS = [1, 4, 15, 30];

type Snapshot = [owner: object, key: string, value: unknown][];

/** Node's own, which it adds on first use. */
const NODE_SYMBOL = /^Symbol\((undici|nodejs)\./;

/**
 * Finds what a run has left in the process that could reach the next: work that goes on, listeners, or changes to the
 * globals or the environment. Such a process is replaced, since little of that can be undone safely.
 */
export class Residue {
  /** Whether a package may have been loaded that stays, and that may need the globals which it added. */
  private keepsPackages = false;
  /** What matters of the latest run's job. */
  private job = { external: false, keyed: false };
  private modules = countModules();
  private readonly activity = countActivity();
  private readonly globals = new Set(Reflect.ownKeys(globalThis));
  private readonly surroundings = describeSurroundings();
  private readonly builtIns = snapshotBuiltIns();

  onJob({ external = [], data }: Job): void {
    this.job = { external: external.length > 0, keyed: data !== undefined && 'key' in (data.prototype as object) };
  }

  /**
   * Whether the run that has just ended used modules from outside its bundle, which keep their state and miss an edit,
   * since Node loads them once. A job with a `key` has asked to be kept warm, and takes that on.
   */
  hasStaleModules(): boolean {
    const before = this.modules;
    this.modules = countModules();
    const used = this.job.external || this.modules > before;
    this.keepsPackages ||= used;
    return used && !this.job.keyed;
  }

  /** The first thing that is left, in words. */
  async find(): Promise<string | undefined> {
    for (const waitMs of WAITS_MS) if (this.newActivity) await setTimeout(waitMs);
    const { newActivity } = this;
    if (newActivity) return `work under way (${newActivity})`;
    // Bundled packages often add a global of their own, and add it again in the next run.
    for (const key of Reflect.ownKeys(globalThis)) {
      if (this.globals.has(key) || NODE_SYMBOL.test(String(key))) continue;
      if (this.keepsPackages || !Reflect.deleteProperty(globalThis, key)) return `the global ${String(key)}`;
    }
    const changed = this.builtIns.find(([owner, key, value]) => valueOf(owner, key) !== value);
    if (changed) return `a change to the built-in ${changed[1]}`;
    return Object.entries(describeSurroundings()).find(([what, now]) => now !== this.surroundings[what])?.[0];
  }

  private get newActivity(): string | undefined {
    return [...countActivity()].find(([kind, count]) => count > (this.activity.get(kind) ?? 0))?.[0];
  }
}

function countModules(): number {
  return Object.keys(createRequire(process.execPath).cache).length;
}

function countActivity(): Map<string, number> {
  const counts = new Map<string, number>();
  for (const kind of process.getActiveResourcesInfo()) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return counts;
}

function describeSurroundings(): Record<string, string> {
  const listeners = process.eventNames().map((name) => `${String(name)} ${process.listenerCount(name)}`);
  return {
    'a listener on process': listeners.sort().join(),
    'a change to process.env': JSON.stringify(process.env),
    'an addition to a prototype': [Object, Array]
      .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
      .join(),
  };
}

/** Node makes many globals on first use, through getters. Those are left alone, as is what they turn into. */
function valueOf(owner: object, key: string): unknown {
  return Object.getOwnPropertyDescriptor(owner, key)?.value;
}

/** The globals, their members such as `Math.random`, and their prototypes' methods. */
function snapshotBuiltIns(): Snapshot {
  const membersOf = (owner: unknown): Snapshot =>
    Object(owner) === owner && owner !== process
      ? Object.getOwnPropertyNames(owner)
          .map((key): Snapshot[number] => [owner as object, key, valueOf(owner as object, key)])
          .filter(([, , value]) => Object(value) === value)
      : [];
  const globals = membersOf(globalThis);
  const members = globals.flatMap(([, , value]) => (value === globalThis ? [] : membersOf(value)));
  const methods = members.flatMap(([, key, value]) => (key === 'prototype' ? membersOf(value) : []));
  // How stacks are written changes no result.
  return [...globals, ...members, ...methods].filter(([owner]) => owner !== Error);
}
