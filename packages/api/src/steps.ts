/** The numbers that a round reports, by name. */
export type Metrics = Record<string, number>;

/** The step that `next` makes. */
export interface Next<Input, Result = unknown, State = unknown> {
  readonly kind: 'next';
  readonly input: Input;
  readonly state?: State;
  readonly metrics?: Metrics;
  readonly result?: Result;
}

/** The step that `done` makes. */
export interface Done<Result> {
  readonly kind: 'done';
  readonly result: Result;
  readonly metrics?: Metrics;
}

/** What an update function decides: another round, or the end. */
export type Step<Input, Result, State = unknown> = Next<Input, unknown, State> | Done<Result>;

/** Starts another round on `input`. An omitted `state` is kept; `result` is an intermediate result. */
export function next<Input, State = never, Result = never>(
  input: Input,
  options: { state?: State; metrics?: Metrics; result?: Result } = {},
): Next<Input, NoInfer<Result>, State> {
  return { ...options, kind: 'next', input };
}

/** Finishes the job. */
export function done<Result = undefined>(result?: Result, options: { metrics?: Metrics } = {}): Done<Result> {
  return { ...options, kind: 'done', result: result as Result };
}
