/** Feeds a core its events. Those that arise while one is being handled wait their turn, so it is never re-entered. */
export class Pump<Event> {
  private readonly queue: Event[] = [];
  private handle?: (event: Event) => void;
  private busy = false;

  /** After an exception, nothing more is handled. */
  constructor(private readonly onCrash: (error: unknown) => void) {}

  /** Events wait for this call, and are dropped after `stop`. */
  start(handle: (event: Event) => void): void {
    this.handle = handle;
    this.drain();
  }

  stop(): void {
    this.handle = () => {};
  }

  push(event: Event): void {
    this.queue.push(event);
    this.drain();
  }

  private drain(): void {
    if (this.busy || !this.handle) return;
    this.busy = true;
    try {
      while (this.queue.length > 0) this.handle(this.queue.shift()!);
    } catch (error) {
      this.stop();
      this.onCrash(error);
    }
    this.busy = false;
  }
}
