// A stored run that never ran: made-up spans and events, through the real trace writer and event log.
import { noCounts } from '#engine/failure.js';
import { NO_SUBJECT, Phase, peerSubject } from '#engine/spans.js';
import { EventLog } from '#store/event-log.js';
import { RunFolder } from '#store/run-folder.js';
import { TraceWriter } from '#trace/writer.js';
import { SpanRecorder } from '#worker/span-recorder.js';
import { Dice } from '../simulation/dice.js';

const ROUNDS_PER_BATCH = 100;
const SLOW_PARTITION = 5;

/** Evaluator 0 updates, and evaluator i maps partition i − 1, eight to a host. A task throws once, a third of the way. */
export async function writeLongRun(home, { rounds, evaluators, runId = 'long' }) {
  const folder = new RunFolder(home, runId);
  const createdAt = Date.now();
  const record = { job: 'long', module: '', createdAt, cwd: home, platform: '', partitions: evaluators, settings: {} };
  const plan = { params: {}, parts: [], seed: 0, inMemory: false };
  const release = await folder.create(record, { code: '', sourceMap: '' }, plan);
  const log = new EventLog(folder.file('events.jsonl'), folder.file('logs'), 0);
  const writer = new TraceWriter(folder.file('trace.bin'), console.error);
  const dice = new Dice(1);
  let now = 0;
  let counts = { ...noCounts(), attempts: 1, startedTasks: evaluators + 1 };
  const emit = (event) => log.add({ ...event, time: createdAt + Math.round(now) });

  const placement = Array.from({ length: evaluators + 1 }, (_, evaluator) => {
    const host = `node-${Math.max(0, (evaluator - 1) >> 3)}`;
    return { evaluator, host, pid: 1000 + evaluator, tasks: [evaluator === 0 ? 'update' : evaluator - 1] };
  });
  emit({ type: 'started', runId, job: 'long', partitions: evaluators, evaluators, resumed: false });
  writer.note({ type: 'driver', at: 0, time: createdAt });
  const recorders = placement.map(({ evaluator, host, pid, tasks }) => {
    emit({ type: 'evaluator', evaluator, host, pid });
    writer.note({ type: 'row', at: 0, evaluator, host, cores: 8, tasks });
    const tell = ({ attempt, spans }) => writer.batch({ evaluator, attempt, shiftMs: 0, through: now + 100, spans });
    return new SpanRecorder(
      { now: () => now + 100, after: () => () => {}, tell },
      { intervalMs: 1000, batchSpans: 750, grainMs: 0 },
    );
  });
  emit({ type: 'attempt', attempt: 0, afterRound: 0, placement, counts });

  const work = (evaluator, phase, subject, round, start, ms) => {
    const end = start + ms * (0.85 + dice.upTo(0.3));
    recorders[evaluator].begin(phase, subject, round, start);
    recorders[evaluator].end(end);
    return end;
  };
  for (let round = 1; round <= rounds; round++) {
    const sent = work(0, Phase.broadcast, NO_SUBJECT, round, now, 0.4);
    const answers = placement.slice(1).map(({ evaluator, tasks: [partition] }) => {
      const got = work(evaluator, Phase.broadcast, peerSubject(0), round, sent + 0.2 + evaluator / 100, 0.2);
      const mapped = work(evaluator, Phase.map, partition, round, got, partition === SLOW_PARTITION ? 12 : 4);
      return { evaluator, at: work(evaluator, Phase.reduce, partition, round, mapped, 0.3) };
    });
    const total = answers
      .sort((a, b) => a.at - b.at)
      .reduce(
        (free, { evaluator, at }) =>
          work(0, Phase.reduce, peerSubject(evaluator), round, Math.max(free, at + 0.2), 0.03),
        sent,
      );
    const durationMs = work(0, Phase.update, NO_SUBJECT, round, total, 1.5) - now;
    now += durationMs;
    emit({ type: 'round', round, durationMs, metrics: { loss: 1 / Math.sqrt(round) } });
    if (round === Math.floor(rounds / 3)) {
      const failure = {
        type: 'failure',
        attempt: 0,
        evaluator: 1,
        message: 'partition 0 threw Error: connection reset',
      };
      counts = { ...counts, attempts: 2, startedTasks: 2 * counts.startedTasks, failedTasks: 1 };
      emit({ ...failure, kind: 'task', task: 0, counts });
      writer.note({ ...failure, at: now, lost: false });
      writer.note({ type: 'recovery', attempt: 0, from: now, to: (now += 80) });
      emit({ type: 'recovery', attempt: 0, delayMs: 0, counts });
      emit({ type: 'attempt', attempt: 1, afterRound: round, placement, counts });
      for (const recorder of recorders) recorder.beginAttempt(1);
    }
    if (round % ROUNDS_PER_BATCH > 0 && round < rounds) continue;
    for (const recorder of recorders) recorder.flush();
    log.flush();
  }

  const outcome = { status: 'succeeded', rounds, counts: { ...counts, completedTasks: counts.startedTasks - 1 } };
  emit({ type: 'ended', ...outcome });
  log.flush();
  log.close();
  writer.close();
  folder.writeOutcome({ runId, ...outcome });
  release();
  return { folder, runMs: now };
}
