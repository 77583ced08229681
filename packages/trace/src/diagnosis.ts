// One sentence on what limits a run: the part of the makespan that is largest, and why.
import { Phase } from '#engine/spans.js';
import { formatDuration } from '#text';
import { sum } from './busy.js';
import type { Diagnosis } from './limit.js';
import { diagnoseMaps, mappingMs } from './map-diagnosis.js';
import { isUpdateRow } from './model.js';
import type { Row, Trace } from './model.js';
import { describeStall, findStalls } from './stalls.js';
import { formatShare, rowName, spanName, tasksName } from './words.js';

interface Silence {
  row: Row;
  ms: number;
}

/** In less time than this, one pause of the machine's would decide. */
const LEAST_MS = 100;
/** More than twice the longest interval between batches. */
const SILENCE_MS = 5000;

export function diagnose(trace: Trace): Diagnosis {
  const { rows, sums, recoveries } = trace;
  // The job's code keeps an evaluator from reporting. When that is most of the run, the sums say little.
  const silence = longestSilence(trace);
  if (silence && silence.ms >= trace.end / 2) return diagnoseSilence(silence);
  const totalMs = recoveries.reduce((ms, { to }) => Math.max(ms, to), sums.lastEnd);
  if (totalMs < LEAST_MS) {
    return {
      limit: 'none',
      sentence: `The trace is too short (${formatDuration(totalMs)}) to say what limits the run.`,
    };
  }

  const timesIn = (phase: Phase, chosen: Row[]): number[] => chosen.map(({ index }) => sums.rows[index]![phase]!);
  const [updaters, mappers] = [rows.filter(isUpdateRow), rows.filter((row) => !isUpdateRow(row))];
  /** Mapper evaluators work side by side, and the update evaluator after them. */
  const inTurn = (phase: Phase): number => sum(timesIn(phase, updaters)) + Math.max(0, ...timesIn(phase, mappers));
  const parts = {
    recovery: sum(recoveries.map(({ from, to }) => to - from)),
    load: sums.loadingMs,
    update: sum(timesIn(Phase.update, rows)),
    checkpoint: inTurn(Phase.checkpoint),
  };
  const roundsMs = totalMs - sum(Object.values(parts));
  const map = mappingMs(trace, roundsMs - inTurn(Phase.reduce));
  const silentMs = silence ? Math.min(silence.ms, Math.max(0, totalMs - silence.row.through)) : 0;
  // Reading any message takes a little time in this phase, so the reducer is blamed only for most of the rest.
  const restMs = roundsMs - map - silentMs;
  const reduce = Math.min(restMs, inTurn(Phase.reduce));
  const all = { ...parts, map, ...(reduce > (2 / 3) * restMs ? { reduce } : { communication: restMs }) };
  const [limit, ms] = (Object.entries(all) as [keyof typeof all, number][]).sort((a, b) => b[1] - a[1])[0]!;
  const share = `${formatShare(ms / totalMs)} of the run`;
  if (limit === 'map') return diagnoseMaps(trace, map, share);
  if (limit === 'recovery') return diagnoseRecoveries(trace, `${share}, ${formatDuration(ms)} without a new round`);
  const sentences = {
    load: `Loading the data takes ${share}, ${formatDuration(ms)} in all.`,
    update: `The update function takes ${share}, and every mapper waits for it.`,
    checkpoint: `Checkpoints take ${share}; raise --checkpoint-interval-ms, or keep less state.`,
    reduce: `Combining the mappers' outputs takes ${share}; smaller outputs or a quicker reducer would shorten it.`,
    communication: `Communication takes ${share}: there is little to compute for each value that is sent.`,
  };
  return { limit, sentence: sentences[limit] };
}

function diagnoseRecoveries(trace: Trace, cost: string): Diagnosis {
  // The trace joins recoveries with no new round between them, and has none across a resume, so it cannot count them.
  const isOne = new Set(trace.failures.map(({ attempt }) => attempt)).size <= 1 && trace.drivers.length === 1;
  const hang = findStalls(trace).find(({ unfinished }) => unfinished);
  const cause = hang ? `; ${describeStall(trace, hang)}` : '';
  return { limit: 'recovery', sentence: `${isOne ? 'One recovery takes' : 'Recoveries take'} ${cost}${cause}.` };
}

/** The longest time for which an evaluator did not report, and which no recovery accounts for. */
function longestSilence({ rows, recoveries }: Trace): Silence | undefined {
  const silences = rows.flatMap((row) => {
    if (row.to - row.through < SILENCE_MS) return [];
    const covered = recoveries.map(({ from, to }) => Math.max(0, Math.min(to, row.to) - Math.max(from, row.through)));
    return { row, ms: row.to - row.through - sum(covered) };
  });
  return silences.filter(({ ms }) => ms >= SILENCE_MS).sort((a, b) => b.ms - a.ms)[0];
}

function diagnoseSilence({ row, ms }: Silence): Diagnosis {
  const last = row.spans.at(-1);
  const doing = last?.count === 0 ? `; its last word was of ${spanName(last)}` : `; it runs ${tasksName(row)}`;
  const waits = row.fate === 'open' ? 'waits' : 'waited';
  return {
    limit: 'silence',
    sentence: `The run ${waits} for ${rowName(row)} on ${row.host}, busy or frozen for ${formatDuration(ms)}${doing}.`,
  };
}
