import type { ErrorReport } from '#api/report.js';
import type { Issue } from './types.js';

/** Remembers what each partition's data hashed to when it was first loaded, and holds every reload to that. */
export class DataGuard {
  private readonly fingerprints: Record<number, string>;
  private unsaved = false;

  constructor(
    known: Record<number, string>,
    private readonly issue: Issue,
  ) {
    this.fingerprints = { ...known };
  }

  check(partition: number, fingerprint: string, host: string): ErrorReport | undefined {
    this.unsaved ||= !(partition in this.fingerprints);
    if ((this.fingerprints[partition] ??= fingerprint) === fingerprint) return undefined;
    const message =
      `partition ${partition} loaded other data on ${host} than it did before; ` +
      'put the input back as it was and resume, or start a new run. If it has not changed, make load() deterministic';
    return { code: 'DATA_CHANGED', message };
  }

  /** Whether a further load of a partition gave the data that the run began with. */
  matches(partition: number, fingerprint: string | undefined): boolean {
    return this.fingerprints[partition] === fingerprint;
  }

  /** A loader that refuses input which it once took has found it changed, or gone. */
  explainRefusal(partition: number, refusal: string): ErrorReport | undefined {
    if (!(partition in this.fingerprints)) return undefined;
    const fix = 'put the input back as it was and resume, or start a new run';
    return { code: 'DATA_CHANGED', message: `partition ${partition} cannot be loaded again (${refusal}); ${fix}` };
  }

  /** Called before any round runs on the data. */
  save(): void {
    if (this.unsaved) this.issue({ type: 'save-fingerprints', fingerprints: { ...this.fingerprints } });
    this.unsaved = false;
  }
}
