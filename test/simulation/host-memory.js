import assert from 'node:assert/strict';

const SEGMENT_BYTES = 512 * 1024;

/** A process's side of its host's shared memory. A writer may die or freeze in the middle of a write. */
export class HostMemory {
  #bell;

  /** `output` carries out what others can see of the process: never if it is dead, and only after a thaw if frozen. */
  constructor(process, output) {
    Object.assign(this, { process, output, world: process.world });
  }

  /** Addresses can mislead, as those of containers do. */
  isNear(address) {
    const { fleet, host } = this.process;
    return fleet.processes.get(Number(address.slice(1))).host === host || this.world.dice.chance(0.1);
  }

  create(onRing) {
    const { world, process } = this;
    if (this.#lacks('shared memory')) return undefined;
    const segment = { owner: process, buffer: new ArrayBuffer(SEGMENT_BYTES), readers: new Set(), isOpen: true };
    this.#bell = onRing;
    return {
      name: String(world.segments.push(segment) - 1),
      view: (bytes) => viewOf(segment, bytes),
      reserve: (bytes) => bytes <= SEGMENT_BYTES && !this.#lacks('room in shared memory'),
      write: (view, at, source) => this.#write(view, at, source),
      publish: (view, at, word) => this.#publish(segment, view, at, word),
      // Simulated time cannot pass within a turn.
      block: () => false,
      close: () => {
        segment.isOpen = false;
        this.#bell = undefined;
      },
    };
  }

  open(name) {
    const segment = this.world.segments[name];
    const { owner } = segment;
    if (!segment.isOpen || !owner.alive || owner.host !== this.process.host) return undefined;
    if (this.#lacks('way to the memory of a peer')) return undefined;
    segment.readers.add(this);
    return {
      view: (bytes) => viewOf(segment, bytes),
      ring: () => this.output(() => owner.memory.#ring()),
      close: () => segment.readers.delete(this),
    };
  }

  #lacks(what) {
    const lacks = this.world.dice.chance(0.05);
    if (lacks) this.world.count(`no ${what}`);
    return lacks;
  }

  #ring() {
    this.world.timeline.after(this.world.chaos.latencyMs(), () => this.process.run(() => this.#bell?.()));
  }

  #write(view, at, source) {
    const { world, process } = this;
    const bytes = new Uint8Array(source);
    this.output(() => view.fill(0xff, at + (bytes.length >> 1), at + bytes.length));
    if (process.alive && !process.frozen && world.tears > 0 && !world.chaos.healed && world.dice.chance(0.05)) {
      world.tears--;
      const blow = world.dice.pick(['crash', 'freeze']);
      world.count(`${blow} in mid-write`);
      world.chaos[blow](process);
    }
    this.output(() => view.set(bytes, at));
  }

  #publish(segment, view, at, word) {
    const { world, process } = this;
    const { frozen } = process;
    this.output(() => {
      view[at] = word;
      world.count(process.evicted ? 'stale write' : 'frame in shared memory');
      // Its code has run ahead of the thaw, and has looked too early whether the reader sleeps.
      if (frozen) for (const reader of segment.readers) reader.#ring();
    });
  }
}

function viewOf({ buffer }, bytes) {
  assert(bytes <= buffer.byteLength);
  return buffer;
}
