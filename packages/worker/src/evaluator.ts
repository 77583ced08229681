import { defined } from '#api/assert.js';
import { decodeFrame } from '#protocol/frame.js';
import type { DriverMessage } from '#protocol/messages.js';
import { HeldData } from './held-data.js';
import { Loan } from './loan.js';
import type { Ports } from './ports.js';

/** An evaluator's logic: it serves one run after another, and keeps what outlives them. All its I/O is through `ports`. */
export class Evaluator {
  private readonly data: HeldData;
  private loan?: Loan;
  private obeyed = Promise.resolve();

  constructor(private readonly ports: Ports) {
    this.data = new HeldData(ports);
  }

  /** Messages are obeyed in order. The promise rejects only on a bug of imru's. */
  onMessage(message: DriverMessage): Promise<void> {
    // The time of its arrival is the point of this one, so it does not wait its turn.
    if (message.type === 'clock') this.loan?.hearClock(message.driverMs);
    return (this.obeyed = this.obeyed.then(() => this.obey(message)));
  }

  onFrame(parts: readonly Buffer[]): void {
    const frame = decodeFrame(parts);
    if (frame) this.loan?.receive(frame);
  }

  private async obey(message: DriverMessage): Promise<void> {
    switch (message.type) {
      case 'clock':
        return;
      case 'call':
        return this.ports.sayHello();
      case 'setup':
        this.loan = await Loan.begin(this.ports, message, this.data);
        return;
      case 'release':
        await this.loan?.end();
        this.loan = undefined;
        await this.data.endRun(message.hold);
        return this.ports.tell({
          type: 'released',
          clean: await this.ports.tidy(this.data.bytes),
          holdings: this.data.holdings,
        });
      default:
        return defined(this.loan, `a run to be set up before its ${message.type}`).obey(message);
    }
  }
}
