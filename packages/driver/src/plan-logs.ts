import type { LogEvent } from '#api/report.js';
import { measureJson } from '#store/json-size.js';

const MAX_MIB = 32;

/** What a job's `plan` logs. It waits in memory, since the run has no folder until the plan is made, so it has a cap. */
export class PlanLogs {
  readonly events: LogEvent[] = [];
  private bytes = 0;

  readonly add = (event: LogEvent): void => {
    if (this.isFull) return;
    this.bytes += measureJson(event).bytes;
    const message = `plan() has logged ${MAX_MIB} MiB, and the rest of what it logs is left out`;
    this.events.push(this.isFull ? { type: 'log', level: 'warn', message } : event);
  };

  private get isFull(): boolean {
    return this.bytes > MAX_MIB * 1024 * 1024;
  }
}
