import type { EvaluatorId } from '#protocol/ids.js';
import type { DriverMessage } from '#protocol/messages.js';
import type { UntimedEvent } from '#store/events.js';
import { describeCause } from './causes.js';
import type { Cause } from './causes.js';
import type { Ledger } from './ledger.js';
import type { Command, Issue } from './types.js';

/** Collects the commands that one event leads to. */
export class Commands {
  private readonly commands: Command[] = [];
  readonly issue: Issue = (command) => void this.commands.push(command);

  constructor(private readonly ledger: Ledger) {}

  send(to: EvaluatorId, message: DriverMessage): void {
    this.issue({ type: 'send', to, message });
  }

  emit(event: UntimedEvent): void {
    this.issue({ type: 'emit', event });
  }

  report(cause: Cause): void {
    const { kind, task, evaluator, error } = cause;
    const attempt = Math.max(0, this.ledger.attempt);
    const { counts } = this.ledger;
    this.emit({ type: 'failure', attempt, kind, message: describeCause(cause), task, evaluator, error, counts });
  }

  take(): Command[] {
    return this.commands.splice(0);
  }
}
