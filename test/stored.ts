// Run folders written directly, for tests of what reads them.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventLog } from '#store/event-log.js';
import { RunFolder } from '#store/run-folder.js';
import { toJson } from '#store/json.js';

export const EPOCH = Date.UTC(2026, 0, 1, 12);
export const COUNTS = {
  attempts: 1,
  startedTasks: 3,
  completedTasks: 3,
  failedTasks: 0,
  lostTasks: 0,
  failedEvaluators: 0,
};
const RECORD = {
  job: 'walk',
  module: 'file:///walk.js',
  createdAt: EPOCH,
  cwd: '/',
  platform: 'any',
  partitions: 2,
  settings: {},
};

/** Events for rounds 1 to `count`, ten milliseconds apart. */
export const rounds = (count: number, metrics = (round: number): object => ({ loss: 1 / round })) =>
  Array.from({ length: count }, (_, i) => ({
    type: 'round',
    round: i + 1,
    durationMs: 10,
    metrics: metrics(i + 1),
    time: EPOCH + 10 * (i + 1),
  }));

/** Stores a run in `cwd`/.imru. With the status `running`, this process is its driver until `release`. */
export async function storeRun(
  cwd: string,
  runId: string,
  { events = rounds(3), status = 'succeeded', params = {}, error, ...record } = {},
) {
  const folder = new RunFolder(join(cwd, '.imru'), runId);
  const plan = { params, parts: [], seed: 0, inMemory: false };
  const release = await folder.create({ ...RECORD, ...record }, { code: '', sourceMap: '' }, plan);
  const log = new EventLog(folder.file('events.jsonl'), folder.file('logs'), 0);
  for (const event of events) log.add({ ...event, time: event.time ?? EPOCH });
  log.flush();
  log.close();
  if (status !== 'running' && status !== 'interrupted') {
    const last = events.findLast(({ type }) => type === 'round')?.round ?? 0;
    const counts = events.findLast((event) => event.counts)?.counts ?? COUNTS;
    const metrics = Object.assign({}, ...events.map((event) => event.metrics));
    folder.writeOutcome({ runId, status, rounds: last, metrics, counts, error });
  }
  if (status !== 'running') release();
  return { folder, release };
}

/** Stores a sweep, if given a `search`, or else a pipeline. This process is its manager until `release`. */
export async function storeWorkflow(cwd: string, runId: string, { text = '', search, steps, ...record }) {
  const folder = new RunFolder(join(cwd, '.imru'), runId);
  const kind = search ? 'sweep' : 'pipeline';
  const release = await folder.createWith({ ...RECORD, kind, ...record }, async () =>
    writeFileSync(folder.file('workflow.json'), JSON.stringify({ text, search })),
  );
  const add = (entry: object) =>
    appendFileSync(folder.file('workflow.jsonl'), `${toJson({ time: EPOCH, ...entry })}\n`);
  add({ type: 'started', runId, kind, resumed: false, steps });
  return { folder, release, add };
}
