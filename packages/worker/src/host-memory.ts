// Shared memory on Linux. A segment is a memfd: it has no name in any folder, does not count against /dev/shm, and is
// freed with the last process that has it. Peers open it through /proc, which admits the same user alone.
import { randomUUID } from 'node:crypto';
import { closeSync, constants, fchmodSync, openSync, readlinkSync } from 'node:fs';
import type { OwnSegment, PeerSegment, Segment, SharedMemory } from '#protocol/shared-memory.js';
import { Bell } from './bell.js';
import { MAP_SHARED, MFD_CLOEXEC, PROT_READ_WRITE, loadLibc } from './libc.js';
import type { Libc } from './libc.js';

/** What a round sends beyond this goes by socket. It is a power of two, as views are. */
const SEGMENT_BYTES = 128 * 1024 * 1024;
/** A memory limit counts the segments that a process reads too, so each may take only this share of it. */
const SHARE_OF_LIMIT = 1 / 32;

export interface HostMemoryOptions {
  /** The builds of koffi's addon to try. */
  addons: readonly string[];
  limitBytes: number | undefined;
  isNear(address: string): boolean;
}

export class HostMemory implements SharedMemory {
  /** Loaded when first needed, and null if it cannot be. */
  private system?: { libc: Libc; bell: Bell } | null;

  constructor(private readonly options: HostMemoryOptions) {}

  isNear(address: string): boolean {
    return this.options.isNear(address);
  }

  create(onRing: () => void): OwnSegment | undefined {
    if (this.system === undefined) this.system = this.load();
    if (!this.system) return undefined;
    const { libc, bell } = this.system;
    const label = `imru-${randomUUID()}`;
    const fd = libc.memfdCreate(label, MFD_CLOEXEC);
    if (fd < 0) return undefined;
    fchmodSync(fd, 0o600);
    const segment = map(libc, fd, () => {
      closeSync(fd);
      bell.onRing = undefined;
    });
    if (!segment) return undefined;
    bell.onRing = onRing;
    const mostBytes = Math.min(SEGMENT_BYTES, (this.options.limitBytes ?? Infinity) * SHARE_OF_LIMIT);
    let reserved = 0;
    return {
      ...segment,
      name: [process.pid, fd, bell.fd, label].join(' '),
      // A page that is first touched when there is no memory for it raises SIGBUS. Allocated here, it is an error.
      reserve(bytes) {
        if (bytes > mostBytes || libc.fallocate(fd, reserved, bytes - reserved) !== 0) return false;
        reserved = bytes;
        return true;
      },
      write: (view, at, source) => view.set(source, at),
      publish: Atomics.store,
      block: (timeoutMs) => bell.block(timeoutMs),
    };
  }

  open(name: string): PeerSegment | undefined {
    const { libc } = this.system!;
    const [pid, segmentFd, bellFd, label] = name.split(' ');
    const isSegment = (path: string): boolean => readlinkSync(path) === `/memfd:${label} (deleted)`;
    const opened: number[] = [];
    const openTheirs = (fd = ''): number => {
      opened.push(openSync(`/proc/${pid}/fd/${fd}`, constants.O_RDWR | constants.O_NONBLOCK));
      return opened.at(-1)!;
    };
    const release = (): void => opened.forEach((fd) => closeSync(fd));
    try {
      // The pid may be another process's, as in another container, so the label is checked before anything is opened.
      // It is checked again afterwards, since the peer may close the segment and reuse its number at any moment.
      if (isSegment(`/proc/${pid}/fd/${segmentFd}`)) {
        const [bell, fd] = [openTheirs(bellFd), openTheirs(segmentFd)];
        if (isSegment(`/proc/self/fd/${fd}`)) {
          const segment = map(libc, fd, release);
          return segment && { ...segment, ring: () => Bell.ring(libc, bell) };
        }
      }
    } catch {
      // The peer is gone, /proc hides it, or this process may open no more files.
    }
    release();
    return undefined;
  }

  private load(): { libc: Libc; bell: Bell } | null {
    const libc = loadLibc(this.options.addons);
    const bell = libc && Bell.open(libc);
    return libc && bell ? { libc, bell } : null;
  }
}

/** Maps all that the segment can grow to, so that it never moves. `release` is called on closing, or on failure. */
function map(libc: Libc, fd: number, release: () => void): Segment | undefined {
  const address = BigInt(libc.mmap(0, SEGMENT_BYTES, PROT_READ_WRITE, MAP_SHARED, fd, 0));
  if (address === -1n) {
    release();
    return undefined;
  }
  return {
    view: (bytes) => libc.view(address, bytes),
    close() {
      libc.munmap(address, SEGMENT_BYTES);
      release();
    },
  };
}
