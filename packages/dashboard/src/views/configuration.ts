import type { RunFolder } from '#store/run-folder.js';
import { readParams } from '#store/run-params.js';
import type { RunRecord } from '#store/run-record.js';
import { valueText } from '#store/value-text.js';
import type { Digest } from './digest.js';

/** What the latest driver ran with. After a resume, it may differ from the record. */
export type Latest = Pick<RunRecord, 'runtime' | 'settings'>;

export interface Configuration {
  record: RunRecord;
  latest: Latest;
  seed: number;
  /** Each parameter's name and value, as text and cut short if large. */
  params: [string, string][];
}

const MAX_PARAMS = 500;
const MAX_VALUE_LENGTH = 4000;

export async function readConfiguration(folder: RunFolder, digest: Digest): Promise<Configuration> {
  const record = folder.readRecord();
  const { params, seed } = await readParams(folder);
  const entries = Object.entries(params).slice(0, MAX_PARAMS);
  const texts = entries.map(([name, value]): [string, string] => [name, valueText(value, MAX_VALUE_LENGTH).text]);
  return { record, latest: latestSettings(record, digest), seed, params: texts };
}

export function latestSettings({ runtime, settings, resumes }: RunRecord, { startedWith }: Digest): Latest {
  // Of a resume's settings, an older folder has only the count of evaluators, in its log.
  const logged = startedWith && startedWith.latest !== startedWith.first && { evaluators: startedWith.latest };
  return resumes?.at(-1) ?? { runtime, settings: { ...settings, ...logged } };
}
