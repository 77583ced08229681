import assert from 'node:assert';
import type { Binned } from './binned.js';
import { HeldOut } from './held-out.js';
import { Histograms } from './histograms.js';
import type { Settings } from './params.js';
import type { Answer, Grow, Opening } from './protocol.js';
import { takeRoom } from './room.js';
import type { Room } from './room.js';
import { Scores } from './scores.js';
import type { Setup } from './setup.js';

/** It leaves out the gradients, which follow from the scores. */
export interface BoosterSnapshot {
  readonly opening: Opening;
  readonly scores: Float32Array;
  readonly places: Uint16Array;
  readonly heldOut: Float64Array;
  readonly best: Float64Array | undefined;
}

/** One run's work on one partition, from the first tree to the last. */
export class Booster {
  private readonly room: Room;
  private readonly scores: Scores;
  private readonly histograms: Histograms;
  private readonly heldOut: HeldOut;
  private opening?: Opening;
  /** The held-out scores at the best count of trees. */
  private best?: Float64Array;

  constructor(
    data: Binned,
    readonly setup: Setup,
    readonly firstRow: number,
    private readonly params: Settings,
  ) {
    this.room = takeRoom(data.stored, data.shape);
    this.scores = new Scores(this.room, data, setup);
    this.histograms = new Histograms(this.room, data.binning, data.labels.length);
    this.heldOut = new HeldOut(data, setup.base);
  }

  grow({ close, open, steps }: Grow): Answer {
    const answer: Answer = {};
    answer.covers = close?.map((closing) => {
      this.histograms.move(closing);
      this.heldOut.add(closing, this.room.places);
      return this.scores.settle(closing);
    });
    if (open) Object.assign(answer, this.open(open), { heldOut: this.heldOut.measure(this.heldOut.scores, true) });
    answer.histograms = this.histograms.build(steps);
    return answer;
  }

  markBest(): void {
    (this.best ??= new Float64Array(this.heldOut.scores.length)).set(this.heldOut.scores);
  }

  /** All metrics, at the best count if one was marked. */
  judge(): Answer['heldOut'] {
    return this.heldOut.measure(this.best ?? this.heldOut.scores, false);
  }

  snapshot(): BoosterSnapshot {
    const { scores, places } = this.room;
    assert(this.opening, 'the first round of boosting opens a tree');
    return {
      opening: this.opening,
      scores,
      places,
      heldOut: this.heldOut.scores,
      best: this.best,
    };
  }

  restore({ opening, scores, places, heldOut, best }: BoosterSnapshot): void {
    this.room.scores.set(scores);
    this.open(opening);
    this.room.places.set(places);
    this.heldOut.scores.set(heldOut);
    this.best = best;
  }

  dispose(): void {
    this.room.release();
  }

  private open(opening: Opening): Pick<Answer, 'loss' | 'peak'> {
    this.opening = opening;
    this.scores.plant(opening, this.firstRow, this.params.rowFraction);
    return this.scores.differentiate(opening);
  }
}
