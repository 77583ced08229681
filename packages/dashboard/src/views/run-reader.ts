import type { RunFolder } from '#store/run-folder.js';
import { StatusReader } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { Digest } from './digest.js';
import type { Progress } from './digest.js';

export interface RunView extends Omit<RunStatus, 'kind' | 'metrics'>, Progress {
  kind: 'run';
  /** Whether it has a driver. */
  live: boolean;
}

/** Follows one run. The list needs far less of its log than its page does, so each has a reader of its own. */
export class RunReader {
  private brief?: StatusReader;
  private full?: StatusReader<Digest>;

  constructor(private readonly folder: RunFolder) {}

  status(): ReturnType<StatusReader['read']> {
    return (this.brief ??= StatusReader.brief(this.folder)).read();
  }

  async view(): Promise<RunView> {
    const { status, live, digest } = await this.digest();
    return { ...status, kind: 'run', live, ...digest.progress(status.durationMs) };
  }

  async digest(): Promise<{ status: RunStatus; live: boolean; digest: Digest }> {
    const reader = (this.full ??= new StatusReader(this.folder, Digest));
    return { ...(await reader.read()), digest: reader.history };
  }

  /** Frees the curves. The next view reads the log again. */
  dropDigest(): void {
    this.full = undefined;
  }
}
