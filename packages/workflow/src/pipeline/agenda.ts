import { defined } from '#api/assert.js';
import type { LoadedPipeline } from './load.js';
import type { LoadedStep } from './step.js';

/** Which of a pipeline's steps may start. */
export class Agenda {
  private readonly waiting = new Map<string, { step: LoadedStep; position: number; unfinished: number }>();
  /** The last comes first in the pipeline's order. */
  private readonly ready: { step: LoadedStep; position: number }[] = [];

  constructor(private readonly pipeline: LoadedPipeline) {
    for (const [position, step] of pipeline.steps.entries()) {
      const unfinished = pipeline.graph.before(step.name).length;
      if (unfinished > 0) this.waiting.set(step.name, { step, position, unfinished });
      else this.ready.push({ step, position });
    }
    this.ready.reverse();
  }

  take(): LoadedStep | undefined {
    return this.ready.pop()?.step;
  }

  /** A step has succeeded, or is cached. */
  finish(name: string): void {
    for (const later of this.pipeline.graph.after(name)) {
      const entry = defined(this.waiting.get(later), 'a later step to be waiting');
      if (--entry.unfinished > 0) continue;
      this.ready.splice(this.ready.findLastIndex(({ position }) => position > entry.position) + 1, 0, entry);
    }
  }
}
