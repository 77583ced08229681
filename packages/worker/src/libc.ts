// The few calls of Linux's C library that shared memory needs, made through koffi's addon.
import { readFileSync } from 'node:fs';

/** Part of what that addon exports. */
interface Koffi {
  load(path: null): { func(declaration: string): never };
  view(address: bigint, bytes: number): ArrayBuffer;
}

export interface Libc {
  memfdCreate(name: string, flags: number): number;
  /** Returns 0, or the number of an error. */
  fallocate(fd: number, offset: number, bytes: number): number;
  mmap(address: 0, bytes: number, protection: number, flags: number, fd: number, offset: 0): number | bigint;
  munmap(address: bigint, bytes: number): number;
  pipe(fds: Int32Array, flags: number): number;
  read(fd: number, into: Uint8Array, bytes: number): number;
  write(fd: number, from: Uint8Array, bytes: number): number;
  poll(request: Int32Array, count: 1, timeoutMs: number): number;
  view(address: bigint, bytes: number): ArrayBuffer;
}

/** The same on x64 and arm64, which are the kinds of host that have the addon. */
export const MFD_CLOEXEC = 1;
export const O_CLOEXEC = 0o2000000;
export const PROT_READ_WRITE = 3;
export const MAP_SHARED = 1;
export const POLLIN = 1;

/** Undefined unless one of `addons` loads, and the C library has every call. */
export function loadLibc(addons: readonly string[]): Libc | undefined {
  for (const path of addons) {
    try {
      if (isCutShort(readFileSync(path))) continue;
      const addon = { exports: {} as Koffi };
      process.dlopen(addon, path);
      return declare(addon.exports);
    } catch {
      // It was built for the other C library, or this one is too old.
    }
  }
  return undefined;
}

/** Loading a truncated library raises SIGBUS, which cannot be caught. An ELF file ends with its table of sections. */
function isCutShort(elf: Buffer): boolean {
  const [tableAt, entryBytes, entries] = [elf.readUInt32LE(0x28), elf.readUInt16LE(0x3a), elf.readUInt16LE(0x3c)];
  return elf.length < tableAt + entries * entryBytes;
}

function declare(koffi: Koffi): Libc {
  const library = koffi.load(null);
  return {
    memfdCreate: library.func('int memfd_create(const char *, unsigned int)'),
    fallocate: library.func('int posix_fallocate(int, long, long)'),
    mmap: library.func('intptr_t mmap(intptr_t, size_t, int, int, int, long)'),
    munmap: library.func('int munmap(intptr_t, size_t)'),
    pipe: library.func('int pipe2(_Out_ int *, int)'),
    read: library.func('long read(int, void *, size_t)'),
    write: library.func('long write(int, const void *, size_t)'),
    poll: library.func('int poll(void *, unsigned long, int)'),
    view: (address, bytes) => koffi.view(address, bytes),
  };
}
