import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Comparison } from '#ml/metrics/format.js';
import type { Verdict } from '#ml/metrics/verdict.js';
import type { Outline } from '#ml/outline.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { toMetrics } from '#store/event-log.js';
import { readLastResult } from '#store/history.js';
import type { RunFolder } from '#store/run-folder.js';
import type { RunStatus } from '#store/status.js';
import { valueText } from '#store/value-text.js';

export interface HeldOut {
  metrics: Comparison[];
  /** Which rows were judged, and what the baseline is. */
  sentences: string[];
  /** Older runs have none, or one with no curve and no sample. */
  verdict?: Verdict<number[]>;
}

export type ResultView =
  | { kind: 'none' }
  | { kind: 'large'; bytes: number }
  | { kind: 'value'; text: string; cut: boolean }
  | { kind: 'model'; outline: Outline; canHoldOut: boolean; heldOut?: HeldOut };

/** A result is decoded whole, which takes several times its size. */
const MAX_BYTES = 256 * 1024 * 1024;
const MAX_LENGTH = 20_000;

export async function readResult(folder: RunFolder, { status, metrics }: RunStatus): Promise<ResultView> {
  if (status !== 'succeeded') return { kind: 'none' };
  const bytes = statSync(join(folder.path, 'result.bin')).size;
  if (bytes > MAX_BYTES) return { kind: 'large', bytes };
  const result = await folder.readResult();
  const name = storedAlgorithm(folder);
  // The algorithms take long to load, and most pages need none.
  const algorithm = name === undefined ? undefined : (await import('#ml/algorithms.js')).findAlgorithm(name);
  if (!algorithm) return { kind: 'value', ...valueText(result, MAX_LENGTH) };

  const { compareHeldOut, describeVerdict } = await import('#ml/metrics/format.js');
  const verdict = (await readLastResult(folder.file('events.jsonl'))) as HeldOut['verdict'];
  const compared = compareHeldOut(toMetrics(metrics), verdict);
  const sentences = verdict ? describeVerdict(verdict, 'held-out row') : [];
  const heldOut = compared.length > 0 ? { metrics: compared, sentences, verdict } : undefined;
  return { kind: 'model', outline: algorithm.outline(result), canHoldOut: !!algorithm.holdsOut, heldOut };
}
