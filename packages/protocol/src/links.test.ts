import { expect, test, vi } from 'vitest';
import { FrameKind } from './frame.js';
import type { ReceivedFrame } from './frame.js';
import { Links } from './links.js';

const MIB = 1024 * 1024;

function end(self: number, peers: number[], attempt = 0) {
  const sent: (ReceivedFrame & { to: number })[] = [];
  const links = new Links(attempt, peers, (to, frame, sequence) =>
    sent.push({ to, ...frame, run: 0, sender: self, sequence }),
  );
  const send = (to: number, count: number, bytes: number): void => {
    const address = { kind: FrameKind.input, flags: 0, attempt, round: 1, start: 0, end: 0, lane: 1 };
    const payload = Buffer.alloc(bytes);
    for (let i = 0; i < count; i++) links.send(to, { ...address, count: i, payload });
  };
  return { links, sent, send };
}

test.each([
  { bytes: MIB, window: 16 },
  { bytes: 0, window: 1024 },
  { bytes: 20 * MIB, window: 1 },
])('frames of $bytes bytes go $window at a time, and credits bring the rest in order', ({ bytes, window }) => {
  const [a, b] = [end(0, [1]), end(1, [0])];
  const drained = vi.fn();
  a.send(1, 3 * window, bytes);
  a.links.whenDrained(drained);
  expect(a.sent).toHaveLength(window);
  expect(drained).not.toHaveBeenCalled();

  const arrived: number[] = [];
  while (a.sent.length > 0) {
    expect(a.sent.length).toBeLessThanOrEqual(window + 1);
    for (const frame of a.sent.splice(0)) if (b.links.accept(frame)) arrived.push(frame.count);
    for (const credit of b.sent.splice(0)) expect(a.links.accept(credit)).toBe(false);
  }
  expect(arrived).toEqual(Array.from({ length: 3 * window }, (_, i) => i));
  expect(drained).toHaveBeenCalledOnce();
});

test('a link without credits does not hold up another', () => {
  const a = end(0, [1, 2]);
  a.send(1, 40, MIB);
  a.send(2, 1, MIB);
  expect(a.sent.at(-1)!.to).toBe(2);
});

test('frames of another attempt, or from a stranger, are dropped', () => {
  const senders = [end(0, [1], 2), end(7, [1], 3), end(0, [1], 3)];
  const { links } = end(1, [0], 3);
  for (const sender of senders) sender.send(1, 1, 8);
  expect(senders.map(({ sent }) => links.accept(sent[0]!))).toEqual([false, false, true]);
});

test('a repeated frame is dropped, and so is all that follows a lost one', () => {
  const [a, b] = [end(0, [1]), end(1, [0])];
  a.send(1, 5, 8);
  expect([0, 0, 1, 3, 4].map((i) => b.links.accept(a.sent[i]!))).toEqual([true, false, true, false, false]);
});
