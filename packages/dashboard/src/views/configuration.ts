import { join } from 'node:path';
import { inspect } from 'node:util';
import { isRecord } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import type { Plan } from '#engine/plan.js';
import type { RunFolder } from '#store/run-folder.js';
import type { RunRecord } from '#store/run-record.js';
import { peekSealed } from '#store/sealed-file.js';
import type { Digest } from './digest.js';

export interface Configuration {
  record: RunRecord;
  /** What the latest driver ran with. After a resume, it may differ from the record. */
  latest: Pick<RunRecord, 'runtime' | 'settings'>;
  seed: number;
  /** Each parameter's name and value, as text and cut short if large. */
  params: [string, string][];
}

const MAX_PARAMS = 500;
const MAX_VALUE_LENGTH = 4000;

export async function readConfiguration(folder: RunFolder, { startedWith }: Digest): Promise<Configuration> {
  const record = folder.readRecord();
  const { meta, blob } = await peekSealed<Pick<Plan, 'seed'>>(join(folder.path, 'plan.bin'));
  const params = decodeValue(blob) ?? {};
  const entries = Object.entries(isRecord(params) ? params : { params }).slice(0, MAX_PARAMS);
  // Of a resume's settings, an older folder has only the count of evaluators, in its log.
  const logged = startedWith && startedWith.latest !== startedWith.first && { evaluators: startedWith.latest };
  const latest = record.resumes?.at(-1) ?? { runtime: record.runtime, settings: { ...record.settings, ...logged } };
  return { record, latest, seed: meta.seed, params: entries.map(([name, value]) => [name, describe(value)]) };
}

function describe(value: unknown): string {
  const text = typeof value === 'string' && value ? value : inspect(value, { depth: 4, maxArrayLength: 50 });
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
