import type { TaskId } from '#api/report.js';
import type { RunEvent } from '#store/events.js';
import { History } from '#store/history.js';
import { Curve } from './curve.js';
import type { Points } from './curve.js';
import { Incidents } from './incidents.js';
import type { Recoveries } from './incidents.js';

export interface Metric extends Points {
  name: string;
  /** A string for NaN and the infinities. */
  last: number | string;
}

export interface Evaluator {
  evaluator: number;
  host: string;
  pid: number;
  /** Its latest. */
  tasks: TaskId[];
  lost: boolean;
}

export interface Progress extends Recoveries {
  metrics: Metric[];
  /** Whether the run has more metrics than are kept. */
  moreMetrics: boolean;
  roundTime: Points;
  meanRoundMs?: number;
  /** Those of the latest driver. */
  evaluators: Evaluator[];
  warnings: { time: number; message: string }[];
}

const MAX_METRICS = 48;
const MAX_WARNINGS = 50;

/** All that the page shows of a run's events, in memory that does not grow with its rounds. */
export class Digest extends History {
  /** How many mapper evaluators the first driver began with, and the latest. */
  startedWith?: { first: number; latest: number };
  private readonly incidents = new Incidents();
  private readonly curves = new Map<string, Curve>();
  private moreMetrics = false;
  private readonly roundTime = new Curve();
  private readonly timed = { rounds: 0, totalMs: 0 };
  private readonly evaluators = new Map<number, Evaluator>();
  private readonly warnings: Progress['warnings'] = [];

  override add(event: RunEvent): void {
    if (this.revealsDeath(event)) this.incidents.addDeath(this);
    super.add(event);
    this.incidents.add(event, this);
    switch (event.type) {
      case 'round':
        return this.addRound(event.round, event.durationMs, event.metrics);
      case 'started':
        this.startedWith = { first: event.evaluators, ...this.startedWith, latest: event.evaluators };
        return this.evaluators.clear();
      case 'evaluator':
      case 'attempt':
      case 'moved':
        for (const { evaluator, host, pid, tasks } of 'placement' in event
          ? event.placement
          : [{ ...event, tasks: [] }]) {
          this.evaluators.set(evaluator, { evaluator, host, pid, tasks, lost: false });
        }
        return;
      case 'failure': {
        const lost = event.kind === 'evaluator' && this.evaluators.get(event.evaluator ?? -1);
        if (lost) lost.lost = true;
        return;
      }
      case 'warning':
        if (this.warnings.push({ time: event.time, message: event.message }) > MAX_WARNINGS) this.warnings.shift();
        return;
      default:
    }
  }

  /** `durationMs` is the run's, which for a live one goes past its last event. */
  progress(durationMs = this.durationMs): Progress {
    const { moreMetrics, warnings, timed } = this;
    return {
      metrics: [...this.curves].map(([name, curve]) => ({ name, last: this.metrics![name]!, ...curve.points })),
      moreMetrics,
      roundTime: this.roundTime.points,
      meanRoundMs: timed.rounds > 0 ? timed.totalMs / timed.rounds : undefined,
      evaluators: [...this.evaluators.values()],
      ...this.incidents.until(durationMs),
      warnings,
    };
  }

  private addRound(round: number, durationMs: number, metrics?: Record<string, number | string>): void {
    if (round > 0) {
      this.roundTime.add(round, durationMs);
      this.timed.rounds++;
      this.timed.totalMs += durationMs;
    }
    for (const name in metrics) {
      const value = metrics[name];
      this.curveOf(name)?.add(round, typeof value === 'number' ? value : NaN);
    }
  }

  private curveOf(name: string): Curve | undefined {
    const { curves } = this;
    if (!curves.has(name) && curves.size < MAX_METRICS) curves.set(name, new Curve());
    this.moreMetrics ||= !curves.has(name);
    return curves.get(name);
  }
}
