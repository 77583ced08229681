import { join } from 'node:path';
import { isRecord } from '#api/values.js';
import type { Fields } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import { fingerprint } from '#engine/fingerprint.js';
import type { Plan } from '#engine/plan.js';
import type { Cells } from './comparison.js';
import type { RunFolder } from './run-folder.js';
import { peekSealed } from './sealed-file.js';
import { valueText } from './value-text.js';

const MAX_CELLS = 200;
const MAX_CELL_LENGTH = 200;
/** A record with more fields than this is data, and not a group of parameters. */
const MAX_GROUP = 16;

/** Reads none of the data that the plan may hold. */
export async function readParams(folder: RunFolder): Promise<{ params: Fields; seed: number }> {
  const { meta, blob } = await peekSealed<Pick<Plan, 'seed'>>(join(folder.path, 'plan.bin'));
  const params = decodeValue(blob) ?? {};
  return { params: isRecord(params) ? params : { params }, seed: meta.seed };
}

/** The parameters and the seed, for comparing runs. A group's are named as `optimizer.rate` is. */
export async function readParamCells(folder: RunFolder): Promise<Cells> {
  const { params, seed } = await readParams(folder);
  const cells = flatten(params, '').slice(0, MAX_CELLS);
  return { ...Object.fromEntries(cells.map(([name, value]) => [name, toCell(value)])), '--seed': seed };
}

function flatten(group: Fields, prefix: string): [string, unknown][] {
  return Object.entries(group).flatMap<[string, unknown]>(([name, value]) => {
    if (isRecord(value) && Object.keys(value).length <= MAX_GROUP) return flatten(value, `${prefix}${name}.`);
    return value === undefined ? [] : [[prefix + name, value]];
  });
}

function toCell(value: unknown): number | string {
  if (Number.isFinite(value)) return value as number;
  const { text, cut } = valueText(value, MAX_CELL_LENGTH);
  const line = text.replace(/\s*\n\s*/g, ' ');
  // Values that differ only in the part that is left out must still differ.
  return cut ? `#${fingerprint(value).slice(0, 6)} ${line}` : line;
}
