import { statSync } from 'node:fs';
import { join } from 'node:path';
import { RunFolder } from '#store/run-folder.js';
import type { StoredPipeline, StoredSweep } from '#store/workflow/read.js';
import { MAX_COMPARED } from '../limits.js';
import { confine } from './confine.js';
import { RunReader } from './run-reader.js';
import { WorkflowReader } from './workflow-reader.js';

export type Reader = RunReader | WorkflowReader;

/** Keeps a reader for each folder of a store between requests, so that only what is new is read. */
export class Readers {
  /** The stamp is of `run.json`. An id may be given to another run once its own is deleted. */
  private readonly known = new Map<string, { stamp: string; reader: Reader }>();
  /** The readers that hold a digest, the one longest unused first. */
  private readonly opened = new Set<RunReader>();

  constructor(readonly home: string) {}

  open(runId: string): RunFolder {
    const folder = new RunFolder(this.home, runId);
    confine(this.home, folder);
    folder.assertExists();
    return folder;
  }

  of(folder: RunFolder): Reader {
    const stamp = stampOf(folder, 'run.json');
    let known = this.known.get(folder.runId);
    if (known?.stamp !== stamp) {
      known = { stamp, reader: folder.readRecord().kind ? new WorkflowReader(folder) : new RunReader(folder) };
      this.known.set(folder.runId, known);
    }
    return known.reader;
  }

  readonly workflowOf = async (runId: string): Promise<StoredSweep | StoredPipeline | undefined> => {
    const reader = this.of(this.open(runId));
    return reader instanceof WorkflowReader ? reader.read() : undefined;
  };

  /** Makes room for the digest that this reader is about to hold. */
  digesting(reader: RunReader): RunReader {
    this.opened.delete(reader);
    this.opened.add(reader);
    for (const oldest of [...this.opened].slice(0, -MAX_COMPARED)) {
      oldest.dropDigest();
      this.opened.delete(oldest);
    }
    return reader;
  }

  keepOnly(runIds: ReadonlySet<string>): void {
    for (const runId of this.known.keys()) if (!runIds.has(runId)) this.known.delete(runId);
  }
}

/** Changes when the file is written or replaced. */
export function stampOf(folder: RunFolder, name: string): string {
  const { ino, ctimeMs } = statSync(join(folder.path, name), { throwIfNoEntry: false }) ?? {};
  return `${ino} ${ctimeMs}`;
}
