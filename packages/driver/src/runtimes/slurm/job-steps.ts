import type { ProcessId } from '#protocol/launch.js';
import type { Ending, Launcher, Reports } from '../../deploy/call-in/launcher.js';
import { problemOfExit } from '../../deploy/problems.js';
import { placeLaunches, spread } from '../placement.js';
import { expandNodes } from './allocation.js';
import { MAX_REFUSALS, backoffMs, endingOfSignal, isOutage, refusal } from './causes.js';
import { finish, startCommand } from './commands.js';
import type { Command, Finished } from './commands.js';
import type { SlurmOptions } from './options.js';
import { jobScript } from './script.js';

/** How long a node gets no new step after one has failed there. Slurm itself takes five minutes to find a node dead. */
const REST_MS = 600_000;
/** An `srun` whose node is dead ignores SIGTERM. */
const QUIT_MS = 5000;

interface Step {
  /** Its index in the allocation. */
  node: string;
  srun?: Command;
  retry?: NodeJS.Timeout;
  refusals: number;
  arrived?: boolean;
}

/**
 * Inside an allocation: a job step for each evaluator. Steps overlap, and imru picks their nodes. Steps with CPUs of
 * their own would wait forever when the driver is a step too, as under `srun --pty`, or when evaluators outnumber CPUs.
 */
export class JobSteps implements Launcher {
  readonly evaluators: number;
  private readonly names = expandNodes(process.env.SLURM_JOB_NODELIST ?? '');
  private readonly steps = new Map<ProcessId, Step>();
  private readonly quitting = new Set<Promise<unknown>>();
  private readonly restsUntil = new Map<string, number>();
  private anyArrived = false;
  private waiting: { id: ProcessId; slot?: number }[] = [];

  /** `slots` are by a node's index, and `gpus` by its name. */
  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
    private readonly slots: number[],
    private readonly gpus: Map<string, number>,
  ) {
    this.evaluators = slots.reduce((a, b) => a + b);
    const idle = (['partition', 'account', 'time'] as const).filter((name) => options[name] !== undefined);
    if (idle.length === 0) return;
    const fix = '--slurm-mode batch gives them jobs of their own';
    reports.warn(`evaluators run inside this Slurm job, and take its ${idle.join(' and ')}; ${fix}`);
  }

  start(id: ProcessId, slot?: number): void {
    if (this.waiting.push({ id, slot }) === 1) queueMicrotask(() => this.placeWaiting());
  }

  arrived(id: ProcessId): void {
    const step = this.steps.get(id);
    if (step) step.arrived = this.anyArrived = true;
  }

  explain(_: ProcessId, seen: Ending): Promise<Ending | undefined> {
    return Promise.resolve(endingOfSignal(seen));
  }

  cancel(id: ProcessId, failed: boolean): void {
    this.waiting = this.waiting.filter((launch) => launch.id !== id);
    const step = this.steps.get(id);
    if (!step) return;
    this.steps.delete(id);
    if (failed) this.rest(step);
    clearTimeout(step.retry);
    if (!step.srun) return;
    step.srun.child.kill('SIGTERM');
    const quit: Promise<unknown> = finish(step.srun, QUIT_MS).then(() => this.quitting.delete(quit));
    this.quitting.add(quit);
  }

  async close(): Promise<void> {
    this.waiting = [];
    for (const id of this.steps.keys()) this.cancel(id, false);
    await Promise.all(this.quitting);
  }

  private rest({ node }: Step): void {
    this.restsUntil.set(node, performance.now() + REST_MS);
  }

  private placeWaiting(): void {
    const taken = [...this.steps.values()];
    const loads = this.slots.map((slots, i) => {
      const name = String(i);
      const resting = performance.now() < (this.restsUntil.get(name) ?? 0);
      return { name, slots, used: taken.filter(({ node }) => node === name).length, resting };
    });
    for (const [{ id }, node] of placeLaunches(spread, this.waiting.splice(0), loads, this.reports.occupancy)) {
      this.run(id, { node, refusals: 0 });
    }
  }

  private run(id: ProcessId, step: Step): void {
    const { memory = 0, extraArgs = [], remoteNode } = this.options;
    // A node's index changes when the allocation loses one before it, and its name does not.
    const name = this.names[Number(step.node)];
    const where = name === undefined ? `--relative=${step.node}` : `--nodelist=${name}`;
    // --mem=0 shares the job's memory. A binding, even an inherited one, would put all steps on the same CPUs.
    const share = ['--overlap', '--cpu-bind=none', `--mem=${memory}`];
    const gpus = this.gpus.get(name ?? '');
    if (gpus !== undefined) share.push(`--gpus=${gpus}`);
    // A job that was submitted with --export=NONE would pass that on, and its steps would have no PATH.
    const args = [
      '--nodes=1',
      '--ntasks=1',
      where,
      '--job-name=imru-evaluator',
      '--export=ALL',
      ...share,
      ...extraArgs,
    ];
    const input = jobScript(id, this.reports.ticket, remoteNode);
    step.srun = startCommand('srun', [...args, '/bin/sh', '-c', 'eval "$(cat)"'], { input });
    this.steps.set(id, step);
    void step.srun.finished.then((finished) => this.steps.has(id) && this.onFinish(id, step, args, finished));
  }

  private mayPass(stderr: string): boolean {
    // A controller that has just restarted finds no memory on the nodes that it has yet to hear from.
    if (this.anyArrived && stderr.includes('Memory required by task')) return true;
    // A node that does not answer gives much the same words as a controller.
    return isOutage(stderr) && !/task launch/i.test(stderr);
  }

  private onFinish(id: ProcessId, step: Step, args: string[], { code, stderr }: Finished): void {
    const problem = problemOfExit(this.names[Number(step.node)] ?? 'a Slurm node', code, stderr);
    if (!step.arrived && !problem && this.mayPass(stderr) && ++step.refusals < MAX_REFUSALS) {
      if (step.refusals === 1) this.reports.warn(`Slurm starts no job step for now (${stderr}); imru keeps trying`);
      step.retry = setTimeout(() => this.run(id, step), backoffMs(step.refusals));
      return;
    }
    this.rest(step);
    if (step.arrived) this.reports.onEnd(id, { reason: stderr || `srun exited with code ${code}`, withHost: true });
    else this.reports.onEnd(id, problem ?? refusal('srun', args, stderr));
  }
}
