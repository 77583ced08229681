import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HostMemory } from './host-memory.js';

const MIB = 1024 * 1024;
const memoryWith = (addons: string[], limitBytes?: number) =>
  new HostMemory({ addons, limitBytes, isNear: () => true });
const builds = () =>
  ['musl', 'linux'].map((libc) =>
    createRequire(import.meta.url).resolve(`@koromix/koffi-linux-${process.arch}/${libc}_${process.arch}/koffi.node`),
  );

test('without an addon that loads, there is no shared memory', () => {
  for (const addons of [[], [import.meta.filename]]) expect(memoryWith(addons).create(() => {})).toBeUndefined();
});

test.skipIf(process.platform !== 'linux')('an addon that is cut short is passed over', () => {
  const folder = mkdtempSync(join(tmpdir(), 'addon-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'koffi.node');
  for (const build of builds()) {
    for (const length of [0, 300_000]) {
      writeFileSync(path, readFileSync(build).subarray(0, length));
      expect(memoryWith([path]).create(() => {})).toBeUndefined();
    }
  }
});

test.skipIf(process.platform !== 'linux')(
  'a segment opens by its own name alone, and only while it is there',
  async () => {
    const memory = memoryWith(builds(), 64 * MIB);
    memory.create(() => {})!.close();
    const files = readdirSync('/proc/self/fd').length;
    const onRing = vi.fn();
    const own = memory.create(onRing)!;
    expect([own.reserve(5 * MIB), own.reserve(MIB)]).toEqual([false, true]);
    expect(memory.open(own.name.replace('imru-', 'imru-0'))).toBeUndefined();

    const peer = memory.open(own.name)!;
    own.write(new Uint8Array(own.view(MIB)), MIB - 1, Uint8Array.of(7));
    peer.ring();
    await vi.waitFor(() => expect(onRing).toHaveBeenCalled(), 60_000);
    own.close();
    expect(new Uint8Array(peer.view(MIB)).at(-1)).toBe(7);
    peer.close();
    expect(memory.open(own.name)).toBeUndefined();
    expect(readdirSync('/proc/self/fd')).toHaveLength(files);
  },
);
