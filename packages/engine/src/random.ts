import type { TaskId } from '#api/report.js';

const TWO_26 = 0x400_0000;
const TWO_32 = 0x1_0000_0000;
const TWO_53 = TWO_26 * TWO_26 * 2;

/** MurmurHash3's finaliser: a bijection of 32-bit words that spreads every bit. */
function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

/**
 * One stream for each seed, task and round: the sfc32 generator, with 53 bits a draw. It uses integer arithmetic alone,
 * so it is the same on every Node version. Stored runs replay on it, so it must never change.
 */
export function createRandom(seed: number, task: TaskId, round: number): () => number {
  const high = mix(Math.floor(seed / TWO_32) ^ 0x243f6a88);
  let a = mix(seed ^ 0x9e3779b9);
  let b = mix((task === 'update' ? -1 : task) ^ a);
  let c = mix(round ^ b ^ high);
  let counter = high;
  const word = (): number => {
    const out = (a + b + counter++) | 0;
    counter |= 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + out) | 0;
    return out >>> 0;
  };
  for (let i = 0; i < 12; i++) word();
  return () => ((word() >>> 5) * TWO_26 + (word() >>> 6)) / TWO_53;
}
