import { FrameKind, decodeFrame } from '#protocol/frame.js';
import { Channel } from './channel.js';

/** A socket from one evaluator to another, opened for one attempt. Like ZeroMQ's, it reconnects after a break. */
export class PeerLink {
  #framesInFlight = 0;
  #bytesInFlight = 0;
  closed = false;

  constructor(from, to, onLost) {
    Object.assign(this, { from, to, onLost, world: from.world, channel: new Channel(from.world) });
  }

  send(parts) {
    const { world, from, to } = this;
    if (!to.alive) return this.reportLoss();
    if (from.cutOff || to.cutOff) return this.lost || this.break();
    const { run, kind, payload, attempt, round, slice, lane } = decodeFrame(parts);
    const isData = kind !== FrameKind.credit && kind !== FrameKind.offer;
    if (isData) {
      this.#bytesInFlight += payload.length;
      from.fleet.auditor.inFlight(this, ++this.#framesInFlight, this.#bytesInFlight);
    } else world.count(Object.keys(FrameKind)[kind]);
    world.traffic.frames++;
    if (kind === FrameKind.clear) world.count('slices cleared');
    if (slice > 0) world.count(world.counted[`${world.scenario.job} job balanced`] ? 'slice after a move' : 'slice');
    this.channel.send(() =>
      to.run(() => {
        if (isData) this.#framesInFlight--;
        if (isData) this.#bytesInFlight -= payload.length;
        if (run !== to.driver?.run) world.count('frame of another run');
        else if (attempt < to.attempt) world.count(slice > 0 ? 'stale slice' : 'stale frame');
        world.traceFrame?.(
          `${from.name} → ${to.name} ${Object.keys(FrameKind)[kind]} attempt=${attempt} round=${round} slice=${slice} lane=${lane}`,
        );
        // A send copies nothing, so what arrives is what the buffer holds by then.
        to.evaluator.onFrame(parts.map((part) => Buffer.from(part)));
      }),
    );
  }

  break() {
    this.from.lostLinks++;
    this.to.lostLinks++;
    this.world.fault('lost link', `${this.from.name} → ${this.to.name}`);
    this.channel.loseTail();
    this.reportLoss();
  }

  reportLoss() {
    if (this.lost) return;
    this.lost = true;
    this.world.timeline.after(this.world.dice.upTo(30), () => this.from.run(() => this.closed || this.onLost()));
  }

  /** What has left the socket still arrives, maybe well into a later attempt. */
  close() {
    const { dice } = this.world;
    if (this.closed) return;
    this.closed = true;
    if (dice.chance(0.3)) this.channel.loseTail();
    if (dice.chance(0.7)) this.channel.stall(dice.upTo(dice.pick([10, 30, 100]) * this.world.scenario.latencyMs + 50));
  }
}
