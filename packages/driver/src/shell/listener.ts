import { callListener } from '#engine/listener.js';
import type { RunEvent } from '#store/events.js';
import { measureJson } from '#store/json-size.js';

const MAX_BACKLOG_BYTES = 32 * 1024 * 1024;
/** An event's own object, and the promises that wait with it. */
const EVENT_BYTES = 512;

/** A run's `onEvent`. Events whose promises have not settled are a queue in the host program, so it bounds them. */
export class Listener {
  private backlogBytes = 0;
  private full?: { since: number; room: Promise<void>; open: () => void };
  private heldUpMs = 0;
  private released = false;

  constructor(
    private readonly onEvent: ((event: RunEvent) => unknown) | undefined,
    private readonly onFailure: (thrown: unknown) => void,
  ) {}

  /** Undefined unless the senders of events must wait. */
  get room(): Promise<void> | undefined {
    return this.full?.room;
  }

  /** A clock that stands while the senders wait, so that no task is blamed for that time. */
  get clockMs(): number {
    return (this.full?.since ?? performance.now()) - this.heldUpMs;
  }

  tell(event: RunEvent): void {
    const told = callListener(this.onEvent, event, this.onFailure);
    if (!told) return;
    const bytes = EVENT_BYTES + measureJson(event).bytes;
    this.count(bytes);
    void told.then(() => this.count(-bytes));
  }

  /** The run is ending, and that waits for nobody. */
  release(): void {
    this.released = true;
    this.count(0);
  }

  private count(bytes: number): void {
    this.backlogBytes += bytes;
    const isFull = this.backlogBytes > MAX_BACKLOG_BYTES && !this.released;
    if (isFull && !this.full) {
      let open!: () => void;
      this.full = { since: performance.now(), room: new Promise((resolve) => (open = resolve)), open };
    } else if (!isFull && this.full) {
      this.heldUpMs += performance.now() - this.full.since;
      this.full.open();
      this.full = undefined;
    }
  }
}
