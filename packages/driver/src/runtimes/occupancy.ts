import type { ProcessId } from '#protocol/launch.js';

/** Which hosts' slots a shared fleet's processes take. It may have many update evaluators, and those take none. */
export class Occupancy {
  private readonly seats = new Map<ProcessId, string>();

  usedOn(host: string): number {
    return [...this.seats.values()].filter((other) => other === host).length;
  }

  seat(process: ProcessId, host: string): void {
    this.seats.set(process, host);
  }

  vacate(process: ProcessId): void {
    this.seats.delete(process);
  }
}
