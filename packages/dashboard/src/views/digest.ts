import type { TaskId } from '#api/report.js';
import type { RunEvent } from '#store/events.js';
import { Curve } from './curve.js';
import type { Points } from './curve.js';
import { Incidents } from './incidents.js';
import type { Incident } from './incidents.js';
import { Summarizer } from './summary.js';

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

export interface Progress {
  metrics: Metric[];
  /** Whether the run has more metrics than are kept. */
  moreMetrics: boolean;
  roundTime: Points;
  meanRoundMs?: number;
  checkpointRound?: number;
  /** Those of the latest driver. */
  evaluators: Evaluator[];
  incidents: Incident[];
  moreIncidents: boolean;
  warnings: { time: number; message: string }[];
}

const MAX_METRICS = 48;
const MAX_WARNINGS = 50;

/** All that the page shows of a run's events, in memory that does not grow with its rounds. */
export class Digest {
  readonly summarizer = new Summarizer();
  private readonly incidents = new Incidents();
  private readonly metrics = new Map<string, { curve: Curve; last: number | string }>();
  private moreMetrics = false;
  private readonly roundTime = new Curve();
  private readonly timed = { rounds: 0, totalMs: 0 };
  private checkpointRound?: number;
  private readonly evaluators = new Map<number, Evaluator>();
  private readonly warnings: Progress['warnings'] = [];

  add(event: RunEvent): void {
    this.summarizer.add(event);
    this.incidents.add(event);
    switch (event.type) {
      case 'round':
        return this.addRound(event.round, event.durationMs, event.metrics);
      case 'checkpoint':
        return void (this.checkpointRound = event.round);
      case 'started':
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

  get progress(): Progress {
    const { moreMetrics, checkpointRound, warnings, timed } = this;
    return {
      metrics: [...this.metrics].map(([name, { curve, last }]) => ({ name, last, ...curve.points })),
      moreMetrics,
      roundTime: this.roundTime.points,
      meanRoundMs: timed.rounds > 0 ? timed.totalMs / timed.rounds : undefined,
      checkpointRound,
      evaluators: [...this.evaluators.values()],
      incidents: this.incidents.list,
      moreIncidents: this.incidents.more,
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
      const metric = this.metrics.get(name) ?? this.addMetric(name);
      if (!metric) continue;
      metric.last = metrics[name]!;
      metric.curve.add(round, typeof metric.last === 'number' ? metric.last : NaN);
    }
  }

  private addMetric(name: string): { curve: Curve; last: number | string } | undefined {
    if (this.metrics.size < MAX_METRICS) this.metrics.set(name, { curve: new Curve(), last: NaN });
    else this.moreMetrics = true;
    return this.metrics.get(name);
  }
}
