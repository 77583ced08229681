import type { TaskId, ThrownError } from '#api/report.js';
import type { FailureEvent, RunEvent } from '#store/events.js';
import type { History } from '#store/history.js';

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
  /** No new round has finished since, so `lostMs` is the loss so far. */
  unfinished?: boolean;
}

export interface Recoveries {
  /** The latest ones, in order. */
  incidents: Incident[];
  /** Whether earlier ones have been left out. */
  moreIncidents: boolean;
  /** Of the incidents that an attempt followed, those left out included. */
  recoveries: { count: number; lostMs: number; roundsRedone: number };
}

/** When an event came, by the wall's clock and by the run's, which stands still until a resume. */
type Moment = Pick<History, 'time' | 'durationMs'>;

const MAX_INCIDENTS = 200;
const MAX_CAUSES = 20;

/** Works out from a run's events what failed, and what each recovery cost. */
export class Incidents {
  private readonly list: Incident[] = [];
  private more = false;
  private readonly totals = { count: 0, lostMs: 0, roundsRedone: 0 };
  private open?: Incident;
  private attempt = 0;
  private round = 0;
  private working = new Set<number>();
  /** The end of the last round by the run's clock, unless an incident or a new driver has come since. */
  private roundAt?: number;
  /** When the open incident's loss began. Noticing a failure may take far longer than mending it. */
  private lostFrom = 0;
  private failedAt = 0;

  add(event: RunEvent, moment: Moment): void {
    const { open } = this;
    const at = moment.durationMs;
    if (event.type === 'failure') {
      const { kind, message, task, error, evaluator } = event;
      const idle = kind === 'evaluator' && evaluator !== undefined && !this.working.has(evaluator);
      this.fail(moment, { kind, message, task, error }, idle);
    } else if (event.type === 'started') this.roundAt = undefined;
    else if (event.type === 'attempt') this.begin(event);
    else if (event.type === 'round') {
      this.round = event.round;
      if (open && !open.next) {
        // News of the failed attempt's last rounds may come after its failure.
        open.round = event.round + 1;
        this.lostFrom = Math.min(this.failedAt, this.lostFrom + event.durationMs);
      } else {
        this.close(at - event.durationMs);
        this.roundAt = at;
      }
    }
    // An incident that ended the run stays open, as a resume may yet answer it.
    else if (event.type === 'ended' && open?.next) this.close(at);
  }

  /** `last` is the moment of the dead driver's last event. */
  addDeath(last: Moment): void {
    this.fail(last, { kind: 'driver', message: 'the driver died, and the run was resumed' }, false);
  }

  /** As they stand at this duration of the run. */
  until(durationMs: number): Recoveries {
    const { open, totals } = this;
    const lostMs = open?.next ? Math.max(0, durationMs - this.lostFrom) : 0;
    return {
      incidents: this.list.map((it) => (it === open && it.next ? { ...it, lostMs, unfinished: true } : it)),
      moreIncidents: this.more,
      recoveries: { ...totals, lostMs: totals.lostMs + lostMs },
    };
  }

  private begin({ attempt, afterRound, placement }: Extract<RunEvent, { type: 'attempt' }>): void {
    const { open, totals } = this;
    this.attempt = attempt;
    this.working = new Set(placement.map(({ evaluator }) => evaluator));
    if (!open || open.next) return;
    open.next = { attempt, afterRound, roundsRedone: Math.max(0, this.round - afterRound) };
    totals.count++;
    totals.roundsRedone += open.next.roundsRedone;
  }

  private fail({ time, durationMs: at }: Moment, cause: Cause, idle: boolean): void {
    let incident = this.open?.next ? undefined : this.open;
    if (!incident) {
      incident = { attempt: this.attempt, time, round: this.round + 1, causes: [], failures: 0, idle };
      if (this.list.push(incident) > MAX_INCIDENTS) this.more = this.list.shift() !== undefined;
      if (!idle) {
        this.close(at);
        this.open = incident;
        this.failedAt = at;
        this.lostFrom = this.roundAt ?? at;
        this.roundAt = undefined;
      }
    }
    if (incident.failures++ < MAX_CAUSES) incident.causes.push(cause);
  }

  private close(at: number): void {
    if (this.open) this.totals.lostMs += this.open.lostMs = Math.max(0, at - this.lostFrom);
    this.open = undefined;
  }
}
