import { storeFailed } from '../files.js';
import { toJson } from '../json.js';
import { endsMidLine, readJsonLines } from '../lines.js';
import type { RunFolder } from '../run-folder.js';
import type { Pause } from './pauses.js';
import type { Entry, Limits, Step, StepMemory, Trial } from './records.js';

/** All that the entries of a sweep or a pipeline add up to. */
export class Journal {
  /** By number, from 1. */
  readonly trials: Trial[] = [];
  readonly steps = new Map<string, Step>();
  readonly memory = new Map<string, StepMemory>();
  readonly pauses: Pause[] = [];
  limits?: Limits;
  /** When the latest manager started. */
  startedAt?: number;
  updatedAt?: number;
  /** Absent until the latest manager has ended. */
  ending?: Extract<Entry, { type: 'ended' }>;

  private constructor(private readonly folder: RunFolder) {}

  static async read(folder: RunFolder): Promise<Journal> {
    const journal = new Journal(folder);
    for await (const { value } of readJsonLines<Entry>(folder.file('workflow.jsonl'))) journal.apply(value);
    return journal;
  }

  /** For the lock's holder. The entry is on disk when it returns. */
  append(entry: Entry): void {
    this.apply(entry);
    const path = this.folder.file('workflow.jsonl');
    try {
      // A line that a crash left torn must not swallow this one.
      this.folder.lock.append(path, `${endsMidLine(path) ? '\n' : ''}${toJson(entry)}\n`, { flush: true });
    } catch (error) {
      throw storeFailed(this.folder.path, error);
    }
  }

  private apply(entry: Entry): void {
    if (entry.type === 'started' && this.updatedAt !== undefined) this.pauses.push([this.updatedAt, entry.time]);
    this.updatedAt = entry.time;
    switch (entry.type) {
      case 'started':
        this.startedAt = entry.time;
        this.ending = undefined;
        this.limits = entry.limits;
        for (const trial of this.trials) if (trial.status === 'running') trial.status = 'interrupted';
        this.steps.clear();
        for (const step of entry.steps ?? []) this.steps.set(step.name, step);
        break;
      case 'trial': {
        const { trial } = entry;
        // JSON has an infinity as a string.
        this.trials[trial.number - 1] = { ...trial, value: trial.value === null ? null : Number(trial.value) };
        break;
      }
      case 'step':
        this.steps.set(entry.step.name, entry.step);
        break;
      case 'memory':
        for (const [name, memory] of Object.entries(entry.steps)) {
          if (memory) this.memory.set(name, memory);
          else this.memory.delete(name);
        }
        break;
      case 'ended':
        this.ending = entry;
        break;
      default:
    }
  }
}
