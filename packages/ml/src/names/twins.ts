import type { Logger } from '#api';
import { NameIndex } from '#data';

/** Names are compared exactly, so two spellings of one name would otherwise split it unnoticed. */
export function warnOfTwins(packed: Uint8Array, plural: string, logger: Logger): void {
  if (packed.every((byte) => byte === 10 || (byte >= 48 && byte <= 57))) return;
  const names = NameIndex.unpack(packed);
  const keys = new NameIndex();
  // Until the first twin, a key's number is its name's.
  for (const [i, name] of names.entries()) {
    const key = name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').replace(/\.0*$/, '');
    const first = keys.add(key);
    if (first === i) continue;
    const pair = `${JSON.stringify(names[first])} and ${JSON.stringify(name)}`;
    logger.warn(`${pair} count as two ${plural}; if they are one, give them the same letters, spaces and accents`);
    return;
  }
}
