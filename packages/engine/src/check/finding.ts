import type { TaskId, ThrownError } from '#api/report.js';
import { taskName } from '../failure.js';

/** One call into the job's code. */
export interface Call {
  /** 0 before the first round. */
  round: number;
  /** Absent for `reduce` and for the module's top level, which belong to no task. */
  task?: TaskId;
  stage: 'import' | 'load' | 'init' | 'initialize' | 'restore' | 'map' | 'snapshot' | 'reduce' | 'update';
}

const CAUSES = {
  MATH_RANDOM: {
    cause: 'Math.random() gives other numbers each time that the code runs',
    fix: 'draw from context.random, which is seeded',
  },
  INPUT_MUTATED: {
    cause: "the input is shared by an evaluator's partitions, so the later ones see the change",
    fix: 'change a copy',
  },
  DATA_MUTATED: {
    cause: 'data is loaded anew when an evaluator is lost, and kept when it is not, so the change may or may not last',
    fix: 'change a copy; keep a cache in a field of the mapper, and state behind snapshot() and restore()',
  },
  UNSTABLE_LOAD: {
    cause: 'load() is not deterministic, so a reload would fail with DATA_CHANGED',
    fix: 'read a source that does not change, in a fixed order; decide in plan() what must be decided once',
  },
  UNSTABLE_RESULT: {
    cause: 'the code reads something that changes, such as node:crypto, a file, globalThis or the order of promises',
    fix: 'use only the arguments; draw from context.random, and read outside data in load()',
  },
  CLOCK: {
    cause: 'the value depends on the clock',
    fix: 'count rounds, or pass the time as a parameter; report timings in metrics or the log',
  },
  ATTEMPT: {
    cause: 'the value depends on `attempt`, which every recovery raises',
    fix: 'use `attempt` only for the log',
  },
  MAPPER_STATE: {
    cause: 'the mapper, or a service injected into it, keeps state between calls, which a recovery loses',
    fix: 'give the mapper snapshot() and restore(), or send the value in the input',
  },
  INCOMPLETE_SNAPSHOT: {
    cause: 'snapshot() and restore() miss some state of the mapper, or of a service injected into it',
    fix: 'return from snapshot() all that map() changes, and set all of it in restore()',
  },
  SNAPSHOT_MUTATES: {
    cause: 'snapshot() changes the mapper, and checkpoints fall on different rounds in each run',
    fix: 'only read in snapshot()',
  },
  UPDATE_STATE: {
    cause: 'the update class, or a service injected into it, keeps state between calls, which a recovery loses',
    fix: 'return it with next(input, { state }), and read it from context.state',
  },
  MODULE_STATE: {
    cause: 'state lasts in a module-level variable, a static field, `params` or a private part of `data`',
    fix: "keep update's state in next(input, { state }), and a mapper's in its fields, behind snapshot() and restore()",
  },
  SHARED_STATE: {
    cause: 'partitions share a module-level variable, a static field or `params`, so placement changes the result',
    fix: 'keep the value in the mapper or its data; let partitions meet only in reduce',
  },
  NOT_REPLAYABLE: {
    cause: 'map() leaves something behind that its next call in the same round sees, and a recovery repeats rounds',
    fix: 'make map() depend on its arguments alone; write files with writePartition from imru/data',
  },
};

export type FindingCode = keyof typeof CAUSES;

interface Evidence {
  /** The first place at which two values differ. */
  difference?: string;
  /** `file:line:column` in the job's source. */
  site?: string;
  thrown?: ThrownError;
}

/** Why a recovery, or another placement, could change the job's result. */
export interface Finding extends Call, Evidence {
  code: FindingCode;
  message: string;
  cause: string;
  fix: string;
}

/** Ends a check at its first finding. `what` completes a sentence about the call. */
export class Found extends Error {
  readonly finding: Finding;

  constructor(code: FindingCode, call: Call, what: string, evidence: Evidence = {}) {
    super(`${describeCall(call)} ${what}`);
    this.finding = { code, ...call, message: this.message, ...evidence, ...CAUSES[code] };
  }
}

export function describeCall({ round, task, stage }: Call): string {
  const when = round === 0 ? 'before round 1' : `round ${round}`;
  const code = stage === 'import' ? 'the module' : stage === 'init' ? 'a constructor' : `${stage}()`;
  return `${when}${task === undefined ? '' : `, ${taskName(task)}`}: ${code}`;
}
