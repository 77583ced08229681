import { statSync } from 'node:fs';
import { damaged } from '#store/files.js';
import type { RunFolder } from '#store/run-folder.js';
import { Digest } from './digest.js';
import type { Progress } from './digest.js';
import { EventTail } from './event-tail.js';
import { Summarizer } from './summary.js';
import type { Standing, Summary } from './summary.js';

export type RunView = Summary & Progress;

const LAST_EVENT_BYTES = 4096;

/** Follows one run. Its summary and its digest read the log apart, since a list needs far less of it. */
export class RunReader {
  private brief?: { summarizer: Summarizer; tail: EventTail };
  private full?: { digest: Digest; tail: EventTail };

  constructor(private readonly folder: RunFolder) {}

  async summary(): Promise<Summary> {
    const standing = this.standing();
    const { summarizer, tail } = (this.brief ??= this.startSummary(standing));
    await tail.read();
    return summarizer.summarize(standing);
  }

  async view(): Promise<RunView> {
    const standing = this.standing();
    const { digest, tail } = (this.full ??= this.startDigest());
    await tail.read();
    return { ...digest.summarizer.summarize(standing), ...digest.progress };
  }

  /** Frees the curves. The next view reads the log again. */
  dropDigest(): void {
    this.full = undefined;
  }

  private standing(): Standing {
    const { folder } = this;
    const record = folder.readRecord();
    if (typeof record.job !== 'string' || typeof record.createdAt !== 'number') throw damaged(folder.file('run.json'));
    // In this order, a run that ends meanwhile is never taken for an interrupted one.
    const live = folder.hasDriver;
    return { runId: folder.runId, record, live, outcome: folder.readOutcome() };
  }

  private startSummary({ live, outcome }: Standing): { summarizer: Summarizer; tail: EventTail } {
    const path = this.folder.file('events.jsonl');
    const { attempts, failedTasks, failedEvaluators } = outcome?.counts ?? {};
    // The outcome of an uneventful run lacks only the time at which it ended.
    const uneventful = !live && outcome?.status === 'succeeded' && attempts === 1 && !failedTasks && !failedEvaluators;
    const size = uneventful ? (statSync(path, { throwIfNoEntry: false })?.size ?? 0) : 0;
    const options = { start: Math.max(0, size - LAST_EVENT_BYTES), latestRoundsOnly: true };
    const summarizer = new Summarizer();
    return { summarizer, tail: new EventTail(path, (event) => summarizer.add(event), options) };
  }

  private startDigest(): { digest: Digest; tail: EventTail } {
    const digest = new Digest();
    return { digest, tail: new EventTail(this.folder.file('events.jsonl'), (event) => digest.add(event)) };
  }
}
