import { assert, defined } from '#api/assert.js';
import { cancelled } from '#engine/failure.js';
import { callListener, listenerFailed } from '#engine/listener.js';
import type { FileRequest } from '#protocol/files.js';
import type { EvaluatorId, RunNumber } from '#protocol/ids.js';
import { DRAINED_NOTE } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import type { DriverMessage, EvaluatorMessage } from '#protocol/messages.js';
import { FleetCore } from '../core/fleet/fleet-core.js';
import type { Demand, FleetCommand, FleetEvent, Need } from '../core/fleet/types.js';
import type { ProcessSettings } from '../options.js';
import { Occupancy } from '../runtimes/occupancy.js';
import type { Cluster, Runtime, RuntimeContext } from '../runtimes/runtime.js';
import { ControlSocket } from './control-socket.js';
import type { FileServer } from './file-server.js';
import { beatIntervalOf, heartbeatTimeoutOf } from './intervals.js';
import type { OutputReader } from './output-reader.js';
import { Pump } from './pump.js';

/** Of the warnings that no run has heard, the latest are kept. */
const MAX_UNHEARD_WARNINGS = 100;

export interface LenderOptions extends ProcessSettings {
  evaluators?: number;
  cacheMb?: number;
  /** Whether it serves one run and ends with it, in which case nothing is held or handed back. */
  once: boolean;
  cwd: string;
  onWarning?: (message: string) => void;
}

/** A run, as its fleet sees it. Evaluators go by the run's own names for them. */
export interface Borrower {
  readonly files: FileServer;
  readonly output: OutputReader;
  /** A promise, while the run can take no more output. */
  room(): Promise<void> | undefined;
  onAdmit(evaluators: number): void;
  onMessage(from: EvaluatorId, message: EvaluatorMessage): void;
  onDelay(evaluator: EvaluatorId): void;
  onWarning(message: string): void;
  onFatal(error: unknown): void;
}

/** A fleet, as one of its runs sees it. */
export interface Lease {
  readonly run: RunNumber;
  ask(demand: Demand): void;
  borrow(needs: Need[]): void;
  evict(evaluator: EvaluatorId): void;
  send(to: EvaluatorId, message: DriverMessage): void;
  /** Resolves when no process runs the run's code any more, and all that they wrote has been read. */
  end(stuck: readonly EvaluatorId[]): Promise<void>;
}

/** The shell around a fleet's core. It owns the runtime, the processes and the control socket, and lends to runs. */
export class Lender {
  private readonly control = new ControlSocket();
  private readonly occupancy = new Occupancy();
  private readonly pump = new Pump<FleetEvent>((error) => this.fail(error));
  private readonly borrowers = new Map<RunNumber, Borrower>();
  /** Resolves a wait for one of the core's commands: a run's wait for `settle`, or the closing fleet's for `emptied`. */
  private readonly awaited = new Map<RunNumber | 'emptied', () => void>();
  /** Warnings that came while no run was under way, kept for the next run. */
  private readonly warnings: string[] = [];
  private opened?: { cluster: Cluster; core: FleetCore; ticker: NodeJS.Timeout };
  private failure?: { error: unknown };
  private nextRun = 0;

  constructor(
    readonly runtime: Runtime,
    readonly options: LenderOptions,
  ) {}

  /** Opens the runtime, unless it is open. Whether or not that works, `close` must follow. */
  async open(signal: AbortSignal): Promise<Cluster> {
    if (this.failure) throw this.failure.error;
    if (this.opened) return this.opened.cluster;
    const cluster = await this.runtime.open(this.runtimeContext(signal));
    const { evaluators: size = cluster.evaluators } = this.options;
    const tickMs = beatIntervalOf(this.options);
    const timeouts = {
      heartbeatTimeoutMs: heartbeatTimeoutOf(this.options),
      launchTimeoutMs: cluster.launchTimeoutMs(size),
    };
    const core = new FleetCore({ size, tickMs, ...timeouts });
    this.opened = { cluster, core, ticker: setInterval(() => this.pump.push({ type: 'tick' }), tickMs) };
    this.control
      .serve(
        (from, request) => this.answer(from, request),
        (from, message) => this.pump.push({ type: 'message', from, message }),
      )
      .catch((error: unknown) => this.fail(error));
    this.pump.start((event) => {
      for (const command of core.handle(event, performance.now())) this.carryOut(command, cluster);
    });
    if (signal.aborted) throw cancelled();
    return cluster;
  }

  warmUp(): void {
    this.pump.push({ type: 'warm-up' });
  }

  enrol(borrower: Borrower): Lease {
    const run = this.nextRun++;
    let asked = false;
    this.borrowers.set(run, borrower);
    for (const message of this.warnings.splice(0)) borrower.onWarning(message);
    return {
      run,
      ask: (demand) => {
        asked = true;
        this.pump.push({ type: 'ask', run, demand });
      },
      borrow: (needs) => this.pump.push({ type: 'borrow', run, needs }),
      evict: (evaluator) => this.pump.push({ type: 'evict', run, evaluator }),
      send: (to, message) => {
        const process = this.opened?.core.processOf(run, to);
        if (process !== undefined) this.control.send(process, message);
      },
      end: async (stuck) => {
        if (this.options.once) await this.close();
        else if (asked) await this.request(run, { type: 'give-back', run, stuck });
        this.borrowers.delete(run);
      },
    };
  }

  /** Nothing of the fleet is left on any host when it resolves. */
  async close(): Promise<void> {
    if (this.opened && !this.options.once) await this.request('emptied', { type: 'empty' });
    this.pump.stop();
    clearInterval(this.opened?.ticker);
    // Evaluators take a closed socket for a dead driver, so they go first.
    await Promise.resolve(this.opened?.cluster.close()).finally(() => this.control.close());
  }

  private runtimeContext(signal: AbortSignal): RuntimeContext {
    const { options } = this;
    return {
      cwd: options.cwd,
      env: options.env ?? {},
      beatIntervalMs: beatIntervalOf(options),
      heartbeatTimeoutMs: heartbeatTimeoutOf(options),
      memoryMb: options.memoryMb,
      occupancy: options.once ? undefined : this.occupancy,
      signal,
      listenLocally: (address) => this.control.listenLocally(address),
      listenTcp: (network) => this.control.listenTcp(network),
      hasConnected: (process) => this.opened?.core.hasConnected(process) ?? false,
      warn: (message) => this.warn(message),
      onLine: (process, stream, line) => this.onLine(process, stream, line),
      onExit: (process, reason, loss) => {
        this.occupancy.vacate(process);
        this.pump.push({ type: 'exit', process, reason, loss });
      },
      onDelay: (process) => this.pump.push({ type: 'delay', process }),
      onFatal: (error) => this.fail(error),
    };
  }

  private carryOut(command: FleetCommand, cluster: Cluster): void {
    switch (command.type) {
      case 'launch':
        return cluster.launch(command.process, command.slot);
      case 'kill':
        // Its replacement is launched before its exit is reported, so its place must be freed now.
        this.occupancy.vacate(command.process);
        return cluster.kill(command.process, command.failed);
      case 'send':
        return this.control.send(command.to, command.message);
      case 'admit':
        return this.borrower(command.run).onAdmit(command.evaluators);
      case 'deliver':
        return this.borrower(command.run).onMessage(command.from, command.message);
      case 'deliver-exit':
        return this.borrower(command.run).output.onExit(command.evaluator, command.reason, command.loss);
      case 'deliver-delay':
        return this.borrower(command.run).onDelay(command.evaluator);
      case 'warn':
        return this.borrower(command.run).onWarning(command.message);
      case 'settle':
        return this.resolve(command.run);
      case 'emptied':
        return this.resolve('emptied');
    }
  }

  private onLine(process: ProcessId, stream: 'stdout' | 'stderr', line: string): Promise<void> | void {
    if (line === DRAINED_NOTE) return this.pump.push({ type: 'drained', process });
    const loan = this.opened?.core.borrowerOf(process);
    const borrower = loan && this.borrowers.get(loan.run);
    if (!borrower) return;
    borrower.output.onLine(loan.evaluator, stream, line);
    return borrower.room();
  }

  private answer(process: ProcessId, request: FileRequest): ReturnType<FileServer['answer']> {
    const loan = this.opened?.core.borrowerOf(process);
    const error = { code: 'EACCES', message: 'the run is over, so the driver serves none of its files' };
    return (
      (loan && this.borrowers.get(loan.run)?.files.answer(request, this.control.network)) ??
      Promise.resolve([{ id: request.id, error }])
    );
  }

  private warn(message: string): void {
    const { onWarning } = this.options;
    void callListener(onWarning, message, (thrown) => this.fail(listenerFailed('onWarning', thrown)));
    if (!onWarning && this.borrowers.size === 0) this.warnings.push(message);
    if (this.warnings.length > MAX_UNHEARD_WARNINGS) this.warnings.shift();
    for (const borrower of this.borrowers.values()) borrower.onWarning(message);
  }

  /** No launch can succeed, or the fleet has a bug. Every run fails with that, from now on. */
  private fail(error: unknown): void {
    this.failure ??= { error };
    for (const borrower of this.borrowers.values()) borrower.onFatal(error);
    for (const answer of this.awaited.keys()) this.resolve(answer);
  }

  private request(answer: RunNumber | 'emptied', event: FleetEvent): Promise<void> {
    if (this.failure) return Promise.resolve();
    assert(!this.awaited.has(answer), 'the same answer is not awaited twice');
    return new Promise((resolve) => {
      this.awaited.set(answer, resolve);
      this.pump.push(event);
    });
  }

  private resolve(answer: RunNumber | 'emptied'): void {
    this.awaited.get(answer)?.();
    this.awaited.delete(answer);
  }

  private borrower(run: RunNumber): Borrower {
    return defined(this.borrowers.get(run), 'a run to be enrolled until it is settled');
  }
}
