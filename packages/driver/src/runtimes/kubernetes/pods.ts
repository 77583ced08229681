import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessId } from '#protocol/launch.js';
import { fibonacciBackoffMs } from '../../backoff.js';
import type { Ending, Launcher, Reports } from '../../deploy/call-in/launcher.js';
import { HostProblem } from '../../deploy/problems.js';
import type { Access } from './access.js';
import { CLEAN_UP_MS } from './anchor.js';
import type { ApiError } from './api.js';
import type { PodMaker } from './pod-maker.js';
import { DELETED, endingOf, exitOf, failureToStart, isThrottled, obstacleOf } from './pod-status.js';
import type { Pod } from './pod-status.js';
import { problemOfRefusal } from './refusals.js';
import { watchPods } from './watch.js';

const REVIEW_MS = 1000;
/** How long a launch may be held up before the user is told, and before the run goes on without it. */
const QUIET_MS = 2000;
const DELAY_MS = 10_000;
/** The same, when nothing is known to be wrong: a first pull of an image takes a while. */
const SLOW_START_MS = 45_000;
/** A kubelet looks at its containers once a second. */
const STATUS_MS = 3000;

export interface PodReports extends Pick<Reports, 'onDelay' | 'onEnd'> {
  /** Hears, once, of each thing that holds pods up. */
  onObstacle(obstacle: HostProblem): void;
}

interface Launch {
  id: ProcessId;
  startedAt: number;
  stage: 'wanted' | 'created' | 'arrived' | 'over';
  delayed?: boolean;
  throttled?: boolean;
  pod?: Pod;
  /** Set while its end is being explained. */
  onEnded?: (ending?: Ending) => void;
}

/** A pod for each evaluator. They are created one at a time, as parallel requests would race for a quota's counters. */
export class Pods implements Launcher {
  readonly evaluators = 4;
  /** By the pod's name. */
  private readonly launches = new Map<string, Launch>();
  private readonly closing = new AbortController();
  private readonly timer = setInterval(() => this.review(), REVIEW_MS);
  private readonly told = new Set<string>();
  private creating?: Promise<void>;
  /** Why the next pod cannot be created yet. */
  private refusal?: HostProblem;

  constructor(
    private readonly access: Access,
    private readonly maker: PodMaker,
    private readonly reports: PodReports,
  ) {
    const watcher = {
      expected: () => [...this.launches].flatMap(([name, { stage }]) => (stage === 'wanted' ? [] : name)),
      onChange: (name: string, pod: Pod | undefined, deleted: boolean) => this.onChange(name, pod, deleted),
      onTrouble: (error: ApiError) => this.tell(problemOfRefusal(error, access)),
    };
    void watchPods(access.api, maker.label, watcher, this.closing.signal);
  }

  start(id: ProcessId): void {
    this.launches.set(this.maker.nameOf(id), { id, startedAt: performance.now(), stage: 'wanted' });
    this.creating ??= this.createAll();
  }

  arrived(id: ProcessId): void {
    const launch = this.launches.get(this.maker.nameOf(id));
    if (launch) launch.stage = 'arrived';
  }

  async explain(id: ProcessId, seen: Ending): Promise<Ending | undefined> {
    const launch = this.launches.get(this.maker.nameOf(id));
    if (!launch) return undefined;
    let known = launch.pod && endingOf(launch.pod);
    // Only an end by a signal may have a cause that the kubelet has yet to report. A lost node reports nothing.
    if (!known && !(launch.pod && exitOf(launch.pod)) && /^SIG(KILL|TERM)$|connection closed/.test(seen.reason)) {
      const reported = new Promise<Ending | undefined>((resolve) => (launch.onEnded = resolve));
      known = await Promise.race([reported, sleep(STATUS_MS, undefined, { ref: false })]);
    }
    // Only Kubernetes signals a container's first process, even if the watch has not said why.
    return known ?? (seen.withHost && seen.reason === 'SIGTERM' ? DELETED : undefined);
  }

  cancel(id: ProcessId, failed: boolean): void {
    const name = this.maker.nameOf(id);
    const pod = this.launches.get(name)?.pod;
    this.launches.delete(name);
    if (failed && pod?.spec.nodeName && !exitOf(pod)) this.maker.avoid(pod.spec.nodeName);
    void this.remove(id);
  }

  async close(): Promise<void> {
    this.closing.abort();
    clearInterval(this.timer);
    this.launches.clear();
    await Promise.race([this.creating, sleep(CLEAN_UP_MS, undefined, { ref: false })]);
    await this.maker.close();
    await this.access.close();
  }

  private async createAll(): Promise<void> {
    const next = (): Launch | undefined => [...this.launches.values()].find(({ stage }) => stage === 'wanted');
    for (let launch, refusals = 0; (launch = next());) {
      this.refusal = await this.maker.create(launch.id).then(
        () => undefined,
        (error: ApiError) => problemOfRefusal(error, this.access),
      );
      refusals = this.refusal?.passing ? refusals + 1 : 0;
      const cancelled = !this.launches.has(this.maker.nameOf(launch.id));
      if (cancelled) void this.remove(launch.id);
      else if (this.refusal?.passing) await this.backOff(refusals);
      else if (this.refusal) this.end(launch, this.refusal);
      else if (launch.stage === 'wanted') launch.stage = 'created';
    }
    this.creating = undefined;
  }

  /** A pod that stayed would hold its share of the quota, or start late. */
  private async remove(id: ProcessId): Promise<void> {
    for (let failures = 1; !this.closing.signal.aborted; failures++) {
      try {
        return await this.maker.remove(id);
      } catch {
        await this.backOff(failures);
      }
    }
  }

  private backOff(failures: number): Promise<void> {
    const { signal } = this.closing;
    return sleep(fibonacciBackoffMs(failures, 500, 30_000), undefined, { signal }).catch(() => {});
  }

  private onChange(name: string, pod: Pod | undefined, deleted: boolean): void {
    const launch = this.launches.get(name);
    if (!launch || launch.stage === 'over') return;
    launch.pod = pod ?? launch.pod;
    launch.throttled ||= pod && isThrottled(pod);
    const gone = deleted ? DELETED : undefined;
    const ending = (pod && endingOf(pod)) ?? gone;
    if (launch.onEnded) {
      if (ending || (pod && exitOf(pod))) launch.onEnded(ending);
      return;
    }
    // An agent that has arrived tells of any other end itself, and in more detail.
    const cause = launch.stage === 'arrived' ? ending : ((pod && failureToStart(pod, launch.throttled)) ?? gone);
    if (cause) this.end(launch, cause);
  }

  private end(launch: Launch, cause: Ending | HostProblem): void {
    launch.stage = 'over';
    this.reports.onEnd(launch.id, cause);
  }

  private review(): void {
    for (const [name, launch] of this.launches) {
      if (launch.stage === 'arrived' || launch.stage === 'over') continue;
      const waitedMs = performance.now() - launch.startedAt;
      const known = launch.stage === 'wanted' ? this.refusal : launch.pod && obstacleOf(launch.pod);
      const obstacle = known ?? (waitedMs > SLOW_START_MS ? this.slowStart(name) : undefined);
      if (obstacle && waitedMs > QUIET_MS) this.tell(obstacle);
      if (!obstacle || waitedMs < DELAY_MS || launch.delayed) continue;
      launch.delayed = true;
      this.reports.onDelay(launch.id);
    }
  }

  private slowStart(name: string): HostProblem {
    const fix = `\`kubectl describe pod ${name} --namespace ${this.access.api.endpoint.namespace}\` says why`;
    return new HostProblem('kubernetes', 'submit', `a pod has not started in ${SLOW_START_MS / 1000} s`, fix, true);
  }

  private tell(obstacle: HostProblem): void {
    // Counts of nodes and of what is used change while the cause stays.
    const cause = obstacle.problem.replace(/\d+/g, '');
    if (this.told.has(cause)) return;
    this.told.add(cause);
    this.reports.onObstacle(obstacle);
  }
}
