import { setTimeout } from 'node:timers/promises';

/** A write that nobody awaited, or a socket that is closing, gets this long to end. */
const WAITS_MS = [1, 4, 15, 30];

type Snapshot = [owner: object, key: string, value: unknown][];

/**
 * Tells whether a run has left anything in the process that could reach the next: work that goes on, listeners, or
 * changes to the globals or the environment. Such a process is replaced, since none of that can be undone safely.
 */
export class Residue {
  private readonly activity = countActivity();
  private readonly surroundings = describeSurroundings();
  private readonly builtIns = snapshotBuiltIns();

  async isClean(): Promise<boolean> {
    for (const waitMs of WAITS_MS) if (!this.isQuiet) await setTimeout(waitMs);
    return (
      this.isQuiet &&
      describeSurroundings() === this.surroundings &&
      this.builtIns.every(([owner, key, value]) => Object.is(valueOf(owner, key), value))
    );
  }

  private get isQuiet(): boolean {
    return [...countActivity()].every(([kind, count]) => count <= (this.activity.get(kind) ?? 0));
  }
}

function countActivity(): Map<string, number> {
  const counts = new Map<string, number>();
  for (const kind of process.getActiveResourcesInfo()) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return counts;
}

function describeSurroundings(): string {
  const listeners = process.eventNames().map((name) => [String(name), process.listenerCount(name)]);
  const names = [globalThis, Object.prototype, Array.prototype].map((owner) =>
    Object.getOwnPropertyNames(owner).sort(),
  );
  return JSON.stringify([names, listeners, process.env]);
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
  return [...globals, ...members, ...methods].filter(([owner]) => owner !== Error);
}
