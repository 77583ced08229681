import { badOption } from '#api/errors.js';
import type { TaskId } from '#api/report.js';

const ACTIONS = ['kill', 'throw', 'freeze'] as const;
const MAPPER_POINTS = ['load', 'init', 'broadcast', 'map', 'reduce', 'dispose'] as const;
const UPDATE_POINTS = ['init', 'broadcast', 'reduce', 'update', 'dispose'] as const;

export type FaultPoint = (typeof MAPPER_POINTS)[number] | (typeof UPDATE_POINTS)[number];

/** A failure to inject: on the `call`th time that `task` reaches `at`, in each of the first `attempts` attempts. */
export interface Fault {
  action: (typeof ACTIONS)[number];
  task: TaskId;
  at: FaultPoint;
  call: number;
  attempts: number;
}

export function parseFault(spec: string, partitions: number): Fault {
  const refuse = (problem: string): never => {
    throw badOption(`fault "${spec}": ${problem}; write ACTION:task=T,at=POINT[,call=N][,attempts=A]`);
  };
  const [name, settings = '', ...rest] = spec.split(':');
  const action = ACTIONS.find((known) => known === name) ?? refuse(`the action must be ${ACTIONS.join(', ')}`);
  const fields = new Map<string, string>();
  for (const setting of [...settings.split(','), ...rest]) {
    const [, key, value] = /^\s*(task|at|call|attempts)=(\w+)\s*$/.exec(setting) ?? refuse(`cannot read "${setting}"`);
    if (fields.has(key!)) refuse(`${key} is given twice`);
    fields.set(key!, value!);
  }
  const whole = (key: string, least: number, fallback?: string): number => {
    const text = fields.get(key) ?? fallback ?? '';
    return /^\d+$/.test(text) && Number(text) >= least ? Number(text) : refuse(`${key} must be a number from ${least}`);
  };
  const task = fields.get('task') === 'update' ? 'update' : whole('task', 0);
  if (task !== 'update' && task >= partitions) refuse(`the partitions are 0 to ${partitions - 1}`);
  const points: readonly FaultPoint[] = task === 'update' ? UPDATE_POINTS : MAPPER_POINTS;
  const at =
    points.find((point) => point === fields.get('at')) ?? refuse(`this task's points are ${points.join(', ')}`);
  return { action, task, at, call: whole('call', 1, '1'), attempts: whole('attempts', 1, '1') };
}
