import { join } from 'node:path';
import { inspect } from 'node:util';
import { isRecord } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import type { Plan } from '#engine/plan.js';
import type { RunFolder } from '#store/run-folder.js';
import type { RunRecord } from '#store/run-record.js';
import { peekSealed } from '#store/sealed-file.js';

export interface Configuration {
  record: RunRecord;
  seed: number;
  /** Each parameter's name and value, as text and cut short if large. */
  params: [string, string][];
}

const MAX_PARAMS = 500;
const MAX_VALUE_LENGTH = 4000;

export async function readConfiguration(folder: RunFolder): Promise<Configuration> {
  const record = folder.readRecord();
  const { meta, blob } = await peekSealed<Pick<Plan, 'seed'>>(join(folder.path, 'plan.bin'));
  const params = decodeValue(blob) ?? {};
  const entries = Object.entries(isRecord(params) ? params : { params }).slice(0, MAX_PARAMS);
  return { record, seed: meta.seed, params: entries.map(([name, value]) => [name, describe(value)]) };
}

function describe(value: unknown): string {
  const text = typeof value === 'string' && value ? value : inspect(value, { depth: 4, maxArrayLength: 50 });
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
