/** Memory that one evaluator makes, and that others on its host map. It outlives its maker while any of them has it. */
export interface Segment {
  /** Its first `bytes`, of which only what the owner has reserved may be touched. */
  view(bytes: number): ArrayBuffer;
  /** No view of it may be touched afterwards. */
  close(): void;
}

export interface OwnSegment extends Segment {
  /** What a peer opens it by. */
  readonly name: string;
  /** Backs its first `bytes` with memory, or says that there is not that much. */
  reserve(bytes: number): boolean;
  /** Copies `source` into a view. */
  write(view: Uint8Array, at: number, source: Uint8Array): void;
  /** Stores a word, which no peer sees before all that was written earlier. */
  publish(view: Uint32Array, at: number, word: number): void;
  /** Holds the thread until the bell rings, or for `timeoutMs`, and says whether it rang. */
  block(timeoutMs: number): boolean;
}

export interface PeerSegment extends Segment {
  /** Rings its owner's bell. */
  ring(): void;
}

/** What a host offers for sharing memory. A process supplies it, and so does the simulator. */
export interface SharedMemory {
  /** Whether the evaluator at this address seems to be on this host. Only `open` can tell for sure. */
  isNear(address: string): boolean;
  /** Undefined where memory cannot be shared. Until it is closed, the bell calls `onRing` from the event loop. */
  create(onRing: () => void): OwnSegment | undefined;
  /** Undefined if it is gone, or cannot be reached from here. */
  open(name: string): PeerSegment | undefined;
}
