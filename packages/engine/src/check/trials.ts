import type { FindingCode } from './finding.js';

/** How a trial departs from the clean one. Each changes one thing, so the first that differs names the cause. */
export interface Conditions {
  attempt?: number;
  hurriedClock?: boolean;
  /** Takes snapshots before each round, as a checkpoint does. */
  snapshots?: boolean;
  /** What is built anew from saved state before each round. */
  rebuild?: 'mappers' | 'update' | 'evaluators';
  /** Gives each partition an evaluator to itself. */
  spread?: boolean;
  /** Runs each round's maps twice. */
  replay?: boolean;
  /** Looks for changes to `input` and `data`, at the cost of hashing both after every map. */
  guard?: boolean;
}

export interface Variation extends Conditions {
  name: string;
  /** Completes "map() gave another value …". */
  when: string;
  code: FindingCode;
}

export const CLEAN: Conditions = { guard: true };

/** `stateful` is whether the job's mappers have `snapshot()`. */
export function variations(stateful: boolean): Variation[] {
  const checkpoints: Variation = {
    name: 'checkpoints',
    when: 'once snapshots were taken',
    code: 'SNAPSHOT_MUTATES',
    snapshots: true,
  };
  return [
    { name: 'repeat', when: 'when the run was repeated', code: 'UNSTABLE_RESULT' },
    { name: 'clock', when: 'with the clock set forward', code: 'CLOCK', hurriedClock: true },
    { name: 'attempt', when: 'in a later attempt', code: 'ATTEMPT', attempt: 3 },
    ...(stateful ? [checkpoints] : []),
    {
      name: 'new mappers',
      when: stateful ? 'once the mappers were restored from their snapshots' : 'once the mappers were rebuilt',
      code: stateful ? 'INCOMPLETE_SNAPSHOT' : 'MAPPER_STATE',
      rebuild: 'mappers',
      snapshots: true,
      // restore() is handed the data too.
      guard: stateful,
    },
    { name: 'new update', when: 'once the task was rebuilt', code: 'UPDATE_STATE', rebuild: 'update' },
    {
      name: 'new evaluators',
      when: 'on a new evaluator',
      code: 'MODULE_STATE',
      rebuild: 'evaluators',
      snapshots: true,
    },
    { name: 'spread', when: 'with an evaluator for each partition', code: 'SHARED_STATE', spread: true },
    { name: 'replay', when: 'when the round was replayed', code: 'NOT_REPLAYABLE', replay: true, snapshots: true },
  ];
}
