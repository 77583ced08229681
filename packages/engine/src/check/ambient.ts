import type { Call } from './finding.js';

/** A place in the job's source. It is `direct` when no package stands between it and the function that was called. */
export interface Site {
  site: string;
  direct: boolean;
}

/** A use of `Math.random()` or of a clock. */
export interface Reading extends Site {
  code: 'MATH_RANDOM' | 'CLOCK';
  call: Call;
}

/** A stack trace is slow, and these functions are called in tight loops. */
const TRACES_PER_CALL = { MATH_RANDOM: 100, CLOCK: 2 };
const TRACE_DEPTH = 50;
/** A year, a month, a day, an hour, a minute, a second and a bit: every field of a date moves. */
const LEAP_MS = 397 * 86_400_000 + 3_661_001;
const TICK_MS = 7;

/** Watches what a job can read beside its arguments. It replaces globals, so only one may be in use at a time. */
export class Ambient {
  readonly readings: Reading[] = [];
  private call?: Call;
  private traces = { ...TRACES_PER_CALL };
  private aheadMs = 0;

  constructor(
    private readonly locate: (stack: string) => Site | undefined,
    /** Makes the clocks leap before each call, and gain a little at each reading. */
    private readonly hurried: boolean,
  ) {}

  async during<T>(call: Call, body: () => T): Promise<Awaited<T>> {
    this.call = call;
    this.traces = { ...TRACES_PER_CALL };
    if (this.hurried) this.aheadMs += LEAP_MS;
    try {
      return await body();
    } finally {
      this.call = undefined;
    }
  }

  /** Returns a function that puts the globals back. */
  install(): () => void {
    const [{ random }, { now }, { hrtime }] = [
      Math as { random: () => number },
      Date as { now: () => number },
      process,
    ];
    const [elapsed, nanoseconds] = [performance.now.bind(performance), hrtime.bigint.bind(hrtime)];
    const draw = (): number => (this.note('MATH_RANDOM', draw), random());
    const ahead = (reader: object): number => (
      this.note('CLOCK', reader),
      this.hurried ? (this.aheadMs += TICK_MS) : 0
    );
    const dateNow = (): number => now() + ahead(dateNow);
    const performanceNow = (): number => elapsed() + ahead(performanceNow);
    const bigint = (): bigint => nanoseconds() + BigInt(ahead(bigint)) * 1_000_000n;
    const pair = ([seconds, nanos] = [0, 0]): number[] => {
      const since = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
      return [Number(since / 1_000_000_000n), Number(since % 1_000_000_000n)];
    };
    const date = new Proxy(Date, {
      construct: (type, args, target) => Reflect.construct(type, args.length > 0 ? args : [dateNow()], target) as Date,
      apply: (type) => new type(dateNow()).toString(),
    });
    const exit = (code?: number): never => {
      throw new Error(`process.exit(${code ?? ''}) would end the evaluator; throw an error instead`);
    };
    const undo = [
      replace(Math, 'random', draw),
      replace(Date, 'now', dateNow),
      replace(globalThis, 'Date', date),
      replace(performance, 'now', performanceNow),
      replace(process, 'hrtime', Object.assign(pair, { bigint })),
      replace(process, 'exit', exit),
    ];
    return () => undo.forEach((restore) => restore());
  }

  /** The reading most likely to have changed what `call` gave: its own, or else its task's or the module's. */
  suspectFor({ round, task, stage }: Call): Reading | undefined {
    const ofTask = this.readings.filter(({ call }) => call.task === task && call.stage !== 'import');
    const own = ofTask.filter(({ call }) => call.round === round && call.stage === stage);
    const ofModule = this.readings.filter(({ call }) => call.stage === 'import');
    const nearest = [own, ofTask, ofModule].find((readings) => readings.length > 0) ?? [];
    // Draws would have shown in a trial with a true clock.
    const likely = this.hurried ? 'CLOCK' : 'MATH_RANDOM';
    return nearest.find(({ code }) => code === likely) ?? nearest[0];
  }

  private note(code: Reading['code'], reader: object): void {
    const { call } = this;
    if (!call || this.traces[code]-- <= 0) return;
    const trace = { stack: '' };
    const restore = replace(Error, 'stackTraceLimit', TRACE_DEPTH);
    Error.captureStackTrace(trace, reader as () => void);
    restore();
    const site = this.locate(trace.stack);
    if (site) this.readings.push({ code, call, ...site });
  }
}

function replace(owner: object, key: string, value: unknown): () => void {
  const before: unknown = Reflect.get(owner, key);
  Reflect.set(owner, key, value);
  return () => Reflect.set(owner, key, before);
}
