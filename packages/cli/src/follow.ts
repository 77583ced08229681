import { setTimeout } from 'node:timers/promises';
import type { RunFolder } from '#store/run-folder.js';

const FOLLOW_MS = 250;

/** Calls `printNew` once or, with `follow`, again and again until it has been called after the run's end, or returns false. */
export async function followRun(
  folder: RunFolder,
  follow: boolean | undefined,
  printNew: () => Promise<boolean>,
): Promise<void> {
  for (;;) {
    const more = follow && folder.hasDriver;
    if (!(await printNew()) || !more) return;
    await setTimeout(FOLLOW_MS);
  }
}
