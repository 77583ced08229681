import { existsSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import type { ErrorReport, Report } from '#api/report.js';
import { isRecord } from '#api/values.js';
import { cancelled, reportFailure, toThrown } from '#engine/failure.js';
import { hostClock } from '#protocol/host-clock.js';
import type { EvaluatorId, EvaluatorMessage } from '#protocol/messages.js';
import type { UntimedEvent } from '#store/events.js';
import { TraceWriter } from '#store/trace/writer.js';
import { StackMapper } from '../bundle/stacks.js';
import { Core } from '../core/core.js';
import type { Command, CoreEvent, Ending } from '../core/types.js';
import type { Cluster, RuntimeContext } from '../runtimes/runtime.js';
import { beatIntervalOf, configureCore, heartbeatTimeoutOf, tickIntervalOf } from './configure.js';
import type { OpenRun } from './configure.js';
import { ControlSocket } from './control-socket.js';
import { FileServer } from './file-server.js';
import { OutputReader } from './output-reader.js';
import { Recorder } from './recorder.js';
import { Tracer } from './tracer.js';

/** The shell around the core: it turns sockets, processes, timers and files into events, and carries out commands. */
export class Driver {
  private readonly stacks: StackMapper;
  private readonly recorder: Recorder;
  private readonly control = new ControlSocket();
  private readonly output = new OutputReader(
    (event) => this.emit(event),
    (event) => this.dispatch(event),
  );
  private cluster!: Cluster;
  private core?: Core;
  private tracer?: Tracer;
  /** Events wait here while commands are carried out, so that the core is never re-entered. */
  private readonly queue: CoreEvent[] = [];
  private dispatching = false;
  private finish!: (ending: Ending) => void;
  private crash!: (error: unknown) => void;

  constructor(private readonly run: OpenRun) {
    this.stacks = new StackMapper(run.bundle.sourceMap);
    this.recorder = new Recorder(run.folder, run.logBytes, run.metrics ?? {}, (error) =>
      this.dispatch({ type: 'abort', error }),
    );
  }

  /** `earlier` are events from before the run had a driver. Nothing of the run is left running when it resolves. */
  async drive(earlier: UntimedEvent[]): Promise<Report> {
    const ending = await this.runToEnd(earlier).catch((thrown: unknown): Ending => {
      const { counts, loggedRound } = this.run.past;
      const error = reportOwn(thrown);
      const status = error.code === 'CANCELLED' ? 'cancelled' : 'failed';
      return { rounds: Math.max(0, loggedRound), counts, ...this.core?.progress, status, error };
    });
    const report = await this.recorder.conclude(this.mapped(ending));
    this.emit({ type: 'ended', status: report.status, rounds: report.rounds, counts: report.counts });
    this.recorder.close(report);
    return report;
  }

  private async runToEnd(earlier: UntimedEvent[]): Promise<Ending> {
    const { options, record, folder, plan, resumed } = this.run;
    const opening = new AbortController();
    const cancel = (): void => {
      opening.abort();
      this.dispatch({ type: 'abort', error: reportOwn(cancelled()) });
    };
    const ticker = setInterval(() => {
      if (folder.cancelRequested) cancel();
      if (this.core) this.dispatch({ type: 'tick' });
    }, tickIntervalOf(options));
    options.signal?.addEventListener('abort', cancel);
    try {
      if (options.signal?.aborted) throw cancelled();
      const cwd = existsSync(record.cwd) ? record.cwd : process.cwd();
      this.cluster = await this.run.runtime.open(this.runtimeContext(cwd, opening.signal));
      if (opening.signal.aborted) throw cancelled();
      // The bits are those of the evaluators, whose platform may not be the driver's.
      if (this.run.past.counts.attempts === 0 && record.platform !== this.cluster.platform) {
        record.platform = this.cluster.platform;
        folder.amend({ platform: record.platform });
      }
      const config = configureCore(this.run, this.cluster);
      const { partitions, job } = record;
      this.emit({ type: 'started', runId: folder.runId, job, partitions, evaluators: config.evaluators, resumed });
      for (const event of earlier) this.emit(event);
      if (config.setup.trace) this.tracer = this.openTracer();

      return await new Promise<Ending>((resolve, reject) => {
        [this.finish, this.crash] = [resolve, reject];
        this.core = new Core(config);
        this.control.serve(new FileServer(plan, cwd), (from, message) => this.hear(from, message)).catch(reject);
        this.dispatch({ type: 'tick' });
      });
    } finally {
      this.dispatching = true;
      clearInterval(ticker);
      this.tracer?.close();
      options.signal?.removeEventListener('abort', cancel);
      // Evaluators take a closed socket for a dead driver, so they go first.
      await Promise.resolve((this.cluster as Cluster | undefined)?.close()).finally(() => this.control.close());
    }
  }

  private runtimeContext(cwd: string, signal: AbortSignal): RuntimeContext {
    const { options } = this.run;
    return {
      cwd,
      env: options.env ?? {},
      beatIntervalMs: beatIntervalOf(options),
      heartbeatTimeoutMs: heartbeatTimeoutOf(options),
      memoryMb: options.memoryMb,
      signal,
      listenLocally: (address) => this.control.listenLocally(address),
      listenTcp: (network) => this.control.listenTcp(network),
      warn: (message) => this.emit({ type: 'warning', message }),
      onLine: (evaluator, stream, line) => this.output.onLine(evaluator, stream, line),
      onExit: (evaluator, reason, withHost) => this.output.onExit(evaluator, reason, withHost),
      onFatal: (error) => this.dispatch({ type: 'abort', error: reportOwn(error) }),
    };
  }

  private openTracer(): Tracer {
    const writer = new TraceWriter(this.run.folder.file('trace.bin'), (problem) =>
      this.emit({ type: 'warning', message: `the trace stops here, and the run goes on: ${problem}` }),
    );
    return new Tracer(writer, hostClock, (to, message) => this.control.send(to, message));
  }

  private hear(from: EvaluatorId, message: EvaluatorMessage): void {
    this.tracer?.onMessage(from, message);
    if (message.type !== 'spans') this.dispatch({ type: 'message', from, message });
  }

  private dispatch(event: CoreEvent): void {
    this.queue.push(event);
    if (this.dispatching || !this.core) return;
    this.dispatching = true;
    try {
      while (this.queue.length > 0) {
        for (const command of this.core.handle(this.queue.shift()!, performance.now())) this.carryOut(command);
        this.recorder.flush();
      }
      this.dispatching = false;
    } catch (error) {
      this.crash(error);
    }
  }

  private carryOut(command: Command): void {
    switch (command.type) {
      case 'launch':
        return this.cluster.launch(command.evaluator, command.slot);
      case 'kill':
        return this.cluster.kill(command.evaluator);
      case 'send':
        return this.control.send(command.to, command.message);
      case 'emit':
        return this.emit(command.event);
      case 'save-fingerprints':
        return this.recorder.saveFingerprints(command.fingerprints);
      case 'save-checkpoint':
        return void this.recorder
          .saveCheckpoint(command.checkpoint)
          .then((saved) => saved && this.dispatch({ type: 'checkpoint-saved' }));
      case 'save-outcome':
        return void this.recorder
          .saveOutcome(this.mapped(command.ending))
          .then(() => this.dispatch({ type: 'outcome-saved' }));
      case 'finish':
        return this.finish(command.ending);
    }
  }

  private emit(untimed: UntimedEvent): void {
    const event = { ...untimed, time: Date.now() };
    if (event.type === 'failure' && event.error) event.error = this.stacks.thrown(event.error);
    if (event.type === 'log') {
      event.message = this.stacks.text(event.message);
      const logged = event.fields?.err;
      if (isRecord(logged) && typeof logged.stack === 'string') logged.stack = this.stacks.text(logged.stack);
    }
    this.recorder.add(event);
    this.tracer?.onEvent(event);
    try {
      const returned: unknown = this.run.options.onEvent?.(event);
      if (returned instanceof Promise) returned.catch((cause: unknown) => this.onListenerFailure(cause));
    } catch (cause) {
      this.onListenerFailure(cause);
    }
  }

  private onListenerFailure(thrown: unknown): void {
    const cause = toThrown(thrown);
    const message = `onEvent threw ${cause.name}: ${cause.message}`;
    this.dispatch({ type: 'abort', error: { code: 'BAD_OPTION', message, cause } });
  }

  private mapped(ending: Ending): Ending {
    return ending.error ? { ...ending, error: this.stacks.report(ending.error) } : ending;
  }
}

/** An exception from the shell or a runtime. One that has no code is a bug. */
function reportOwn(error: unknown): ErrorReport {
  if (error instanceof CodedError) return { code: error.code, message: error.message };
  return reportFailure('imru', { thrown: toThrown(error), fatal: 'INTERNAL' });
}
