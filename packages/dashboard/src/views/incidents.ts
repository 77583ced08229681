import type { TaskId, ThrownError } from '#api/report.js';
import type { FailureEvent, RunEvent } from '#store/events.js';

export interface Cause {
  /** `driver`: the run was resumed after its driver had died. */
  kind: FailureEvent['kind'] | 'driver';
  message: string;
  task?: TaskId;
  error?: ThrownError;
}

/** The failures that one recovery answered. */
export interface Incident {
  attempt: number;
  time: number;
  /** The first round that had never finished. */
  round: number;
  causes: Cause[];
  /** How many causes there were, kept or not. */
  failures: number;
  /** Only an evaluator with no task was lost, which stops nothing. */
  idle?: boolean;
  /** The attempt that followed, and how many finished rounds it had to run again. */
  next?: { attempt: number; afterRound: number; roundsRedone: number };
  /** From the end of the last round until the start of one that had never finished, or of the next incident. */
  lostMs?: number;
}

const MAX_INCIDENTS = 200;
const MAX_CAUSES = 20;

/** Works out from a run's events what failed, and what each recovery cost. */
export class Incidents {
  /** The latest ones, in order. */
  readonly list: Incident[] = [];
  /** Whether earlier ones have been left out. */
  more = false;
  private open?: Incident;
  private attempt = 0;
  private round = 0;
  private working = new Set<number>();
  private previous?: RunEvent;
  /** The end of the last round, unless an incident or a new driver has come since. */
  private roundAt?: number;
  /** When the open incident's loss began. Noticing a failure may take far longer than mending it. */
  private lostFrom = 0;

  add(event: RunEvent): void {
    const { open, previous } = this;
    this.previous = event;
    if (event.type === 'failure') {
      const { kind, message, task, error, evaluator } = event;
      const idle = kind === 'evaluator' && evaluator !== undefined && !this.working.has(evaluator);
      this.fail(event.time, { kind, message, task, error }, idle);
    } else if (event.type === 'started') {
      const message = 'the driver died, and the run was resumed';
      if (previous && previous.type !== 'ended') this.fail(previous.time, { kind: 'driver', message }, false);
      this.roundAt = undefined;
    } else if (event.type === 'attempt') {
      const { attempt, afterRound, placement } = event;
      this.attempt = attempt;
      this.working = new Set(placement.map(({ evaluator }) => evaluator));
      if (open) open.next ??= { attempt, afterRound, roundsRedone: Math.max(0, this.round - afterRound) };
    } else if (event.type === 'round') {
      this.round = event.round;
      if (open && !open.next) {
        // News of the failed attempt's last rounds may come after its failure.
        open.round = event.round + 1;
        this.lostFrom = Math.min(open.time, this.lostFrom + event.durationMs);
      } else {
        this.close(event.time - event.durationMs);
        this.roundAt = event.time;
      }
    } else if (event.type === 'ended') this.close(event.time);
  }

  private fail(time: number, cause: Cause, idle: boolean): void {
    let incident = this.open?.next ? undefined : this.open;
    if (!incident) {
      incident = { attempt: this.attempt, time, round: this.round + 1, causes: [], failures: 0, idle };
      if (this.list.push(incident) > MAX_INCIDENTS) this.more = this.list.shift() !== undefined;
      if (!idle) {
        this.close(time);
        this.open = incident;
        this.lostFrom = this.roundAt ?? time;
        this.roundAt = undefined;
      }
    }
    if (incident.failures++ < MAX_CAUSES) incident.causes.push(cause);
  }

  private close(time: number): void {
    if (this.open?.next) this.open.lostMs = Math.max(0, time - this.lostFrom);
    this.open = undefined;
  }
}
