// The control messages, between the driver and each evaluator. The job's own values are in them as encoded bytes.
import type { TaskId } from '#api/report.js';
import type { Failure } from '#engine/failure.js';
import type { EncodedPosition, RoundRecord } from '#engine/update-task.js';
import type { Fault } from './faults.js';
import type { EvaluatorId, RunNumber } from './ids.js';
import type { MoveOrder, MoveReport } from './move-messages.js';
import type { Routes } from './routes.js';
import type { MarkedMap } from './map-mark.js';

/** What tells a fleet, without running the job's code, whether two runs may want the same data. */
export interface Affinity {
  /** A hash of the code, the working directory and the count of partitions. Data is shared only if it is the same. */
  loader: string;
  /** A hash of the descriptors. */
  plan: string;
  /** A hash of each parameter. Held data lists only those that its key read. */
  params: [name: string, hash: string][];
}

/** The partitions that an evaluator keeps from one run. */
export interface Holding {
  affinity: Affinity;
  partitions: number[];
  bytes: number;
}

/** A job's code, and which of its module's exports is meant. */
export interface JobCode {
  code: string;
  module: string;
  name: string;
}

export interface TraceSettings {
  /** How often a batch of spans is sent. */
  intervalMs: number;
  /** A batch goes early when it has this many. */
  batchSpans: number;
  /** Neighbouring partitions that each take less than this share their spans. */
  grainMs: number;
}

export interface Setup {
  type: 'setup';
  run: RunNumber;
  cwd: string;
  /** Whether the process ends with this run, so that nothing need be kept apart from another. */
  last: boolean;
  /** Present if data is to be shared with other runs. */
  hold?: { affinity: Affinity; limitMb?: number };
  job: JobCode;
  params: Uint8Array;
  seed: number;
  partitions: number;
  inMemory: boolean;
  chunkBytes: number;
  /** Whether to carry frames through shared memory, where it can be had. */
  sharedMemory?: boolean;
  trace?: TraceSettings;
  /** Whether no attempt waits for this evaluator yet. */
  spare?: boolean;
}

interface Start {
  /** The run's name for this evaluator. */
  evaluator: EvaluatorId;
  attempt: number;
  routes: Routes;
  peers: [EvaluatorId, address: string][];
  faults: Fault[];
  /** Through this round the evaluator says which task it enters, so that a sudden death can be blamed on one. */
  announceUntilRound: number;
}

export interface StartMappers extends Start {
  type: 'start-mappers';
  /** In ascending order. `part` is left out for a partition that the evaluator holds already. */
  partitions: { index: number; part?: Uint8Array; snapshot?: Uint8Array }[];
  /** The round that the snapshots follow. */
  round: number;
}

export interface StartUpdate extends Start {
  type: 'start-update';
  /** `held` is the position that the evaluator kept from the attempt before. */
  from: 'initialize' | 'held' | EncodedPosition;
  /** How long a lap lasts at least. Without it, the mappers report no times. */
  lapMs?: number;
  /** No round after this one starts. */
  roundLimit?: number;
}

/** From a fleet, between runs. */
export type FleetMessage =
  /** Answered by `hello`. */
  | { type: 'call' }
  /** Lets go of the run, if there is one. Without `hold`, held data is disposed of too. Answered by `released`. */
  | { type: 'release'; hold: boolean };

export type DriverMessage =
  | FleetMessage
  | Setup
  | StartMappers
  | StartUpdate
  | MoveOrder
  /** Every task is ready, or a pause is over. */
  | { type: 'go'; attempt: number }
  /** With `snapshots`, the mappers take part. */
  | { type: 'checkpoint'; attempt: number; snapshots: boolean }
  | { type: 'stop'; attempt: number }
  /** Answers a `backlog`. */
  | { type: 'stored'; attempt: number; bytes: number }
  /** The driver's clock, which the next batch of spans answers. */
  | { type: 'clock'; driverMs: number }
  /** The run is ending: stop, and dispose of the data too. With `save`, send the held position first. */
  | { type: 'close'; save: boolean };

export interface Hello {
  type: 'hello';
  address: string;
  host: string;
  pid: number;
  /** The V8 version and the architecture, either of which can change a float's last bit. */
  platform: string;
  cores?: number;
}

export interface Spans {
  type: 'spans';
  attempt: number;
  /** By the evaluator's clock. The last may be one that is still under way. */
  spans: Uint8Array;
  sentMs: number;
  /** The evaluator's clock when a `clock` message came, less the driver's in that message. */
  clockLeadMs?: number;
}

export type EvaluatorMessage =
  | Hello
  | Spans
  | MoveReport
  | { type: 'beat'; map?: MarkedMap }
  | { type: 'online' }
  /** The job's module would not load. */
  | { type: 'broken'; failure: Failure }
  | { type: 'loaded'; partition: number; fingerprint?: string; loadMs?: number }
  | { type: 'ready'; attempt: number; stateful: boolean }
  /** With no records, it says that `initialize` has returned. */
  | { type: 'progress'; attempt: number; records: RoundRecord[] }
  /** Asks to be told when the rounds so far are stored. `bytes` is their weight since the last such question. */
  | { type: 'backlog'; attempt: number; bytes: number }
  | { type: 'done'; attempt: number; round: number; result: Uint8Array }
  /** The job wants a round past its limit. The evaluator keeps its position, and waits. */
  | { type: 'at-limit'; attempt: number; round: number }
  | { type: 'position'; attempt: number; position: EncodedPosition; costMs: number }
  | { type: 'snapshots'; attempt: number; round: number; snapshots: [number, Uint8Array][]; costMs: number }
  | { type: 'failed'; attempt: number; task: TaskId; failure: Failure }
  | { type: 'link-lost'; attempt: number; peer: EvaluatorId }
  /** `heldRound` is the round of the position that an update evaluator keeps, if it is intact. */
  | { type: 'stopped'; attempt: number; heldRound?: number }
  | { type: 'closed' }
  /** Unless it is `clean`, the run has left something in the process that could reach another. */
  | { type: 'released'; clean: boolean; holdings: Holding[] };

/** The update evaluator reports finished rounds at least this often, unless the job's code keeps it busy. */
export const PROGRESS_INTERVAL_MS = 100;
