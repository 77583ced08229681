export const WORDS = 0x1_0000_0000;

/** A 32-bit word that depends on the seed and the index alone, so on neither the partitions nor the round. */
export function draw(seed: number, index: number): number {
  let word = seed;
  for (const factor of [0x9e3779b1, 0x85ebca6b, 0xc2b2ae35]) word = Math.imul((word ^ (word >>> 15)) + index, factor);
  return (word ^ (word >>> 16)) >>> 0;
}

/** A share of the indices below `count`, and at least one, rising. */
export function drawShare(seed: number, count: number, share: number): Uint32Array {
  const chosen = new Uint32Array(Math.max(1, Math.round(count * share)));
  for (let i = 0, taken = 0; taken < chosen.length; i++) {
    if ((draw(seed, i) / WORDS) * (count - i) < chosen.length - taken) chosen[taken++] = i;
  }
  return chosen;
}
