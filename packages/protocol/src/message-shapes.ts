// What each control message must look like. Fields beyond these are let through, and never read.
// Written by hand, as even a bundled zod adds about 15 ms to the start of every evaluator.
import { isRecord } from '#api/values.js';
import type { DriverMessage, EvaluatorMessage } from './messages.js';

type Message = DriverMessage | EvaluatorMessage;
type Check = (value: unknown) => boolean;
type Shapes = { [M in Message as M['type']]: Record<Exclude<keyof M, 'type'>, Check> };

const text: Check = (value) => typeof value === 'string';
const flag: Check = (value) => typeof value === 'boolean';
const bytes: Check = (value) => value instanceof Uint8Array;
const integer: Check = Number.isSafeInteger;
const whole: Check = (value) => integer(value) && (value as number) >= 0;
const finite: Check = Number.isFinite;
const task: Check = (value) => value === 'update' || whole(value);

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function list(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function pair(first: Check, second: Check): Check {
  return (value) => Array.isArray(value) && first(value[0]) && second(value[1]);
}

function record(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) => isRecord(value) && checks.every(([name, check]) => check(value[name]));
}

const thrown: Check = record({ name: text, message: text, stack: optional(text), cause: optional((it) => thrown(it)) });
const failure = record({ thrown, fatal: optional(text) });
const position = record({ round: whole, input: bytes, state: bytes });
const sends = list(pair(pair(whole, whole), whole));
const slicing = record({ cuts: list(pair(whole, whole)), sends: list(sends), waits: flag, clears: list(whole) });
const route = record({ children: list(whole), sends, slicing: optional(slicing) });
const affinity = record({ loader: text, plan: text, params: list(pair(text, text)) });
const wiring = { routes: record({ small: route, large: route }), peers: list(pair(whole, text)) };
const start = {
  evaluator: whole,
  attempt: whole,
  ...wiring,
  faults: list(record({ action: text, task, at: text, call: finite, attempts: finite })),
  announceUntilRound: whole,
};

const SHAPES: Shapes = {
  call: {},
  release: { hold: flag },
  setup: {
    run: whole,
    cwd: text,
    last: flag,
    hold: optional(record({ affinity, limitMb: optional(whole) })),
    job: record({ code: text, module: text, name: text }),
    params: bytes,
    seed: integer,
    partitions: whole,
    inMemory: flag,
    chunkBytes: whole,
    sharedMemory: optional(flag),
    trace: optional(record({ intervalMs: finite, batchSpans: whole, grainMs: finite })),
    spare: optional(flag),
  },
  'start-mappers': {
    ...start,
    partitions: list(record({ index: whole, part: optional(bytes), snapshot: optional(bytes) })),
    round: whole,
  },
  'start-update': {
    ...start,
    from: (value) => value === 'initialize' || value === 'held' || position(value),
    lapMs: optional(finite),
    roundLimit: optional(whole),
  },
  pause: { attempt: whole },
  give: { attempt: whole, partitions: list(whole), round: whole },
  take: {
    attempt: whole,
    partitions: list(record({ index: whole, part: bytes, snapshot: optional(bytes) })),
    round: whole,
  },
  settle: { attempt: whole, partitions: list(whole), ...wiring },
  go: { attempt: whole },
  checkpoint: { attempt: whole, snapshots: flag },
  stop: { attempt: whole },
  stored: { attempt: whole, bytes: whole },
  clock: { driverMs: finite },
  close: { save: flag },
  hello: { address: text, host: text, pid: whole, platform: text, cores: optional(whole) },
  spans: { attempt: whole, spans: bytes, sentMs: finite, clockLeadMs: optional(finite) },
  beat: { map: optional(record({ attempt: whole, partition: whole, round: whole, start: finite })) },
  online: {},
  broken: { failure },
  loaded: { partition: whole, fingerprint: optional(text), loadMs: optional(finite) },
  ready: { attempt: whole, stateful: flag },
  progress: {
    attempt: whole,
    records: list(record({ round: whole, durationMs: finite, metrics: optional(bytes), result: optional(bytes) })),
  },
  backlog: { attempt: whole, bytes: whole },
  done: { attempt: whole, round: whole, result: bytes },
  'at-limit': { attempt: whole, round: whole },
  position: { attempt: whole, position, costMs: finite },
  snapshots: { attempt: whole, round: whole, snapshots: list(pair(whole, bytes)), costMs: finite },
  failed: { attempt: whole, task, failure },
  'link-lost': { attempt: whole, peer: whole },
  stopped: { attempt: whole, heldRound: optional(whole) },
  lap: {
    attempt: whole,
    round: whole,
    rounds: whole,
    elapsedMs: finite,
    partitions: list((value) => pair(whole, finite)(value) && finite((value as unknown[])[2])),
    balance: optional(flag),
    concurrency: optional(whole),
  },
  paused: { attempt: whole, round: whole },
  given: { attempt: whole, partition: whole, snapshot: bytes },
  taken: { attempt: whole, partition: whole, fingerprint: optional(text) },
  balked: { attempt: whole, partition: whole, reason: text },
  settled: { attempt: whole, problems: list(text) },
  closed: {},
  released: { clean: flag, holdings: list(record({ affinity, partitions: list(whole), bytes: whole })) },
};

const CHECKS = new Map<unknown, Check>(Object.entries(SHAPES).map(([type, fields]) => [type, record(fields)]));

export function isMessage(value: unknown): value is Message {
  return isRecord(value) && (CHECKS.get(value.type)?.(value) ?? false);
}
