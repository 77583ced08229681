import { CodedError } from '#api/errors.js';
import type { ErrorReport, Report } from '#api/report.js';
import { isRecord } from '#api/values.js';
import { cancelled, reportFailure, toThrown } from '#engine/failure.js';
import { listenerFailed } from '#engine/listener.js';
import { hostClock } from '#protocol/host-clock.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { EvaluatorMessage } from '#protocol/messages.js';
import type { UntimedEvent } from '#store/events.js';
import { TraceWriter } from '#trace/writer.js';
import { StackMapper } from '../bundle/stacks.js';
import { onAbort, unlessCancelled } from '../cancel.js';
import { Core } from '../core/core.js';
import type { Command, CoreEvent, Ending } from '../core/types.js';
import type { Need } from '../core/fleet/types.js';
import { affinityOf, configureCore, directoryOf } from './configure.js';
import type { LockedRun } from './configure.js';
import { FileServer } from './file-server.js';
import { tickIntervalOf } from './intervals.js';
import type { Lease } from './lender.js';
import { Listener } from './listener.js';
import { OutputReader } from './output-reader.js';
import { Pump } from './pump.js';
import { Recorder } from './recorder.js';
import { Tracer } from './tracer.js';

/** The shell around a run's core: it turns its fleet's news, timers and files into events, and carries out commands. */
export class Driver {
  private readonly stacks: StackMapper;
  private readonly recorder: Recorder;
  private readonly listener: Listener;
  private readonly pump = new Pump<CoreEvent>((error) => this.crash(error));
  private core?: Core;
  private tracer?: Tracer;
  private stuck: EvaluatorId[] = [];
  private finish!: (ending: Ending) => void;
  private crash!: (error: unknown) => void;

  constructor(private readonly run: LockedRun) {
    this.stacks = new StackMapper(run.bundle.sourceMap);
    this.listener = new Listener(run.options.onEvent, (thrown) => this.onListenerFailure(thrown));
    this.recorder = new Recorder(
      run.folder,
      run.logBytes,
      run.metrics ?? {},
      (error) => this.dispatch({ type: 'abort', error }),
      (message) => this.emit({ type: 'warning', message }),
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
    const { options, record, folder, resumed, lender } = this.run;
    const waiting = new AbortController();
    const cancel = (): void => {
      waiting.abort();
      this.dispatch({ type: 'abort', error: reportOwn(cancelled()) });
    };
    const { lease, admitted } = this.enrol();
    const ticker = setInterval(() => {
      this.recorder.checkLock();
      if (folder.cancelRequested && folder.lock.held) cancel();
      if (this.core) this.dispatch({ type: 'tick' });
    }, tickIntervalOf(lender.options));
    const stopListening = onAbort(options.signal, cancel);
    try {
      if (options.signal?.aborted) throw cancelled();
      const cluster = await lender.open(waiting.signal);
      // The bits are those of the evaluators, whose platform may not be the driver's.
      if (this.run.past.counts.attempts === 0 && record.platform !== cluster.platform) {
        record.platform = cluster.platform;
        if (this.recorder.checkLock()) folder.amend({ platform: record.platform });
      }
      const { partitions, job } = record;
      const affinity = affinityOf(this.run);
      lease.ask({ evaluators: options.evaluators, minEvaluators: options.minEvaluators, partitions, affinity });
      const evaluators = await unlessCancelled(admitted, waiting.signal);
      const config = configureCore(this.run, cluster, { run: lease.run, evaluators, affinity });
      this.emit({ type: 'started', runId: folder.runId, job, partitions, evaluators, resumed });
      for (const event of earlier) this.emit(event);
      if (config.setup.trace) this.tracer = this.openTracer(lease);

      return await new Promise<Ending>((resolve, reject) => {
        [this.finish, this.crash] = [resolve, reject];
        const core = (this.core = new Core(config));
        this.dispatch({ type: 'tick' });
        this.pump.start((event) => this.handle(core, event, lease));
      });
    } finally {
      this.pump.stop();
      clearInterval(ticker);
      this.tracer?.close();
      this.tracer = undefined;
      stopListening();
      this.listener.release();
      await lease.end(this.stuck);
    }
  }

  /** `admitted` gives the run's number of mapper evaluators, once it has asked and they are free. */
  private enrol(): { lease: Lease; admitted: Promise<number> } {
    const { lender, plan, record } = this.run;
    let lease!: Lease;
    const admitted = new Promise<number>((onAdmit, refuse) => {
      lease = lender.enrol({
        files: new FileServer(plan, directoryOf(record), this.run.bundle.code),
        output: new OutputReader(
          (event) => this.emit(event),
          (event) => this.dispatch(event),
        ),
        room: () => this.listener.room,
        onAdmit,
        onMessage: (from, message) => this.hear(from, message),
        onDelay: (evaluator) => this.dispatch({ type: 'delay', evaluator }),
        onWarning: (message) => this.emit({ type: 'warning', message }),
        onFatal: (error) => {
          refuse(error);
          this.dispatch({ type: 'abort', error: reportOwn(error) });
        },
      });
    });
    // A run that fails before it asks never awaits this.
    admitted.catch(() => {});
    return { lease, admitted };
  }

  private openTracer(lease: Lease): Tracer {
    const { folder } = this.run;
    const warn = (problem: string): void => {
      if (this.recorder.checkLock())
        this.emit({ type: 'warning', message: `the trace stops here, and the run goes on: ${problem}` });
    };
    const writer = new TraceWriter(folder.file('trace.bin'), warn, { lock: folder.lock });
    return new Tracer(writer, hostClock, (to, message) => lease.send(to, message));
  }

  private hear(from: EvaluatorId, message: EvaluatorMessage): void {
    this.tracer?.onMessage(from, message);
    if (message.type !== 'spans') this.dispatch({ type: 'message', from, message });
  }

  private dispatch(event: CoreEvent): void {
    this.pump.push(event);
  }

  private handle(core: Core, event: CoreEvent, lease: Lease): void {
    const needs: Need[] = [];
    for (const command of core.handle(event, this.listener.clockMs)) {
      if (command.type === 'launch') needs.push(command);
      else this.carryOut(command, lease);
    }
    if (needs.length > 0) lease.borrow(needs);
    this.recorder.flush();
  }

  private carryOut(command: Exclude<Command, { type: 'launch' }>, lease: Lease): void {
    switch (command.type) {
      case 'kill':
        return lease.evict(command.evaluator);
      case 'send':
        return lease.send(command.to, command.message);
      case 'emit':
        return this.emit(command.event);
      case 'catch-up':
        return void Promise.all([this.recorder.catchUp(), this.listener.room]).then(() =>
          this.dispatch({ type: 'caught-up' }),
        );
      case 'save-fingerprints':
        return this.recorder.saveFingerprints(command.fingerprints);
      case 'save-checkpoint':
        return void this.recorder
          .saveCheckpoint(command.checkpoint)
          .then((saved) => saved && this.dispatch({ type: 'checkpoint-saved' }));
      case 'save-outcome':
        this.listener.release();
        return void this.recorder
          .saveOutcome(this.mapped(command.ending))
          .then(() => this.dispatch({ type: 'outcome-saved' }));
      case 'finish':
        this.stuck = command.stuck;
        return this.finish(command.ending);
    }
  }

  private emit(untimed: UntimedEvent): void {
    if (untimed.type === 'checkpoint' && this.recorder.homeless) return;
    // A copy by spreading would be a fifth of the work that a small round gives the driver.
    const event = Object.assign(untimed, { time: Date.now() });
    if (event.type === 'failure' && event.error) event.error = this.stacks.thrown(event.error);
    if (event.type === 'log') {
      event.message = this.stacks.text(event.message);
      const logged = event.fields?.err;
      if (isRecord(logged) && typeof logged.stack === 'string') logged.stack = this.stacks.text(logged.stack);
    }
    this.recorder.add(event);
    this.tracer?.onEvent(event);
    this.listener.tell(event);
  }

  private onListenerFailure(thrown: unknown): void {
    const { code, message } = listenerFailed('onEvent', thrown);
    this.dispatch({ type: 'abort', error: { code, message, cause: toThrown(thrown) } });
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
