import type { RunFolder } from '#store/run-folder.js';
import { diagnose } from '#trace/diagnosis.js';
import { readTrace, readTraceBytes } from '#trace/read.js';

export interface TimelineView {
  /** The trace file, whose size is bounded. The page analyses it, so that a report needs no server to zoom. */
  base64: string;
}

export async function readTimeline(folder: RunFolder): Promise<TimelineView> {
  return { base64: readTraceBytes(folder).toString('base64') };
}

/** One sentence on what limits the run, if its trace tells. The timeline says what is wrong with one that is damaged. */
export async function readLimit(folder: RunFolder): Promise<string | undefined> {
  try {
    const trace = readTrace(folder);
    return trace && diagnose(trace).sentence;
  } catch {
    return undefined;
  }
}
