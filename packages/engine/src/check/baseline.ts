import { decodeValue, encodeValue } from '../codec.js';
import { fingerprint, fingerprintData } from '../fingerprint.js';
import { firstDifference } from './difference.js';
import type { Call } from './finding.js';

/** Past this, values are known by their fingerprints alone, and a difference has no path. */
const KEPT_BYTES = 64 * 1024 * 1024;

const ROOTS: Partial<Record<Call['stage'], string>> = { map: 'output', reduce: 'total', initialize: '', update: '' };

/** What each call gave in the clean trial. */
export class Baseline {
  private readonly entries = new Map<string, { print: string; encoded?: Uint8Array }>();
  private keptBytes = 0;

  record(call: Call, value: unknown): void {
    const root = ROOTS[call.stage];
    const encoded = root !== undefined && this.keptBytes < KEPT_BYTES ? encodeValue(value, root) : undefined;
    this.keptBytes += encoded?.length ?? 0;
    this.entries.set(keyOf(call), { print: printOf(call, value), encoded });
  }

  /** Undefined when `value` is the same as then. */
  compare(call: Call, value: unknown): { difference?: string } | undefined {
    const { print, encoded } = this.entries.get(keyOf(call))!;
    if (printOf(call, value) === print) return undefined;
    return { difference: encoded && firstDifference(decodeValue(encoded), value, ROOTS[call.stage]!) };
  }
}

function printOf({ stage }: Call, value: unknown): string {
  return stage === 'load' ? fingerprintData(value) : fingerprint(value);
}

function keyOf({ round, task, stage }: Call): string {
  return `${stage} ${task} ${stage === 'load' ? 0 : round}`;
}
