import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { MOVE_STEPS } from '../functional/jobs/lumpy.js';
import { HEARTBEAT_TIMEOUT_MS } from './subject.js';

const ODDS = {
  killEvaluator: 12,
  killDriver: 3,
  freezeEvaluator: 1,
  pauseEvaluator: 2,
  pauseDriver: 1,
  freezeDriver: 1,
};
const BLOWS = Object.entries(ODDS).flatMap(([blow, odds]) => Array(odds).fill(blow));

export const AMBUSHES = ['its evaluator', 'another evaluator', 'the driver'].flatMap((victim) =>
  MOVE_STEPS.map((step) => ({ victim, step })),
);

/** Deals the blows, and counts those that hit. */
export class Tormentor {
  tally = Object.fromEntries(Object.keys(ODDS).map((blow) => [blow, 0]));
  /** The evaluators that the driver has to give up on. */
  #doomed = new Set();
  ambushes = 0;
  tears = 0;

  constructor(dice) {
    this.dice = dice;
  }

  get kills() {
    return this.tally.killEvaluator + this.tally.killDriver + this.tally.freezeDriver + this.ambushes + this.tears;
  }

  /** A few blows close together. The run must then recover unaided, so that no later blow can cure a hang. */
  async burst(subject) {
    const { dice } = this;
    this.#doomed.clear();
    for (let left = 1 + dice.below(4); left > 0; left--) {
      await setTimeout(dice.pick([0, dice.below(30), dice.below(500)]));
      await subject.refresh();
      const blow = dice.pick(BLOWS);
      if (subject.report || !(await this[blow](subject))) continue;
      this.tally[blow]++;
      subject.diary.push(`${blow} after round ${subject.rounds.length}`);
    }
    const noticed = () => ![...subject.evaluators.values()].some((pid) => this.#doomed.has(pid));
    await subject.until('a loss to be noticed', () => subject.report || noticed());
    const before = subject.rounds.length;
    await subject.until('a new round', () => subject.report || subject.rounds.length > before);
  }

  /** Holds a move of lumpy.js at one step, and kills there. Each call takes the next step, and then the next victim. */
  async ambush(subject) {
    const { step, victim } = AMBUSHES[this.ambushes % AMBUSHES.length];
    const sprung = join(subject.home, 'sprung');
    writeFileSync(join(subject.home, `trap-${step}`), '');
    await subject.until(`the ${step} of a move`, () => subject.report || existsSync(sprung));
    if (subject.report) throw new Error(`no move came to its ${step}`);
    const held = Number(readFileSync(sprung, 'utf8'));
    const other = this.dice.pick([...subject.evaluators.values()].filter((pid) => pid !== held));
    subject.diary.push(`kill of ${victim} at the ${step} of a move`);
    if (victim === 'the driver') await this.killDriver(subject);
    else subject.signal(victim === 'its evaluator' ? held : other, 'SIGKILL');
    rmSync(sprung);
    this.ambushes++;
  }

  /** Has an evaluator of torn-walk.js stop in mid-write. In turn, it is killed, thawed, or left for the driver. */
  async tear(subject) {
    const torn = join(subject.home, 'torn');
    writeFileSync(join(subject.home, 'tear'), '');
    await subject.until('a write to shared memory', () => subject.report || existsSync(torn));
    if (subject.report) return;
    const pid = Number(readFileSync(torn, 'utf8'));
    rmSync(torn);
    const signal = ['SIGKILL', 'SIGCONT', 'SIGSTOP'][this.tears++ % 3];
    subject.diary.push(`${signal} in mid-write after round ${subject.rounds.length}`);
    if (signal === 'SIGCONT') await this.#pause();
    subject.signal(pid, signal);
  }

  killEvaluator(subject) {
    return this.#doom(subject, 'SIGKILL');
  }

  freezeEvaluator(subject) {
    return this.#doom(subject, 'SIGSTOP');
  }

  async pauseEvaluator(subject) {
    const pid = this.#victim(subject);
    if (!subject.signal(pid, 'SIGSTOP')) return false;
    await this.#pause();
    subject.signal(pid, 'SIGCONT');
    return true;
  }

  async killDriver(subject) {
    const { drivers } = subject;
    if (!subject.signalDriver('SIGKILL')) return false;
    await subject.until('the resume', () => subject.report || subject.drivers > drivers);
    return true;
  }

  async pauseDriver(subject) {
    if (!subject.signalDriver('SIGSTOP')) return false;
    await this.#pause();
    return subject.signalDriver('SIGCONT');
  }

  /** Nothing replaces a frozen driver but its user, who kills it. */
  async freezeDriver(subject) {
    if (!subject.signalDriver('SIGSTOP')) return false;
    await this.#pause();
    return this.killDriver(subject);
  }

  #pause() {
    return setTimeout(this.dice.below(2 * HEARTBEAT_TIMEOUT_MS));
  }

  #victim(subject) {
    return this.dice.pick([...subject.evaluators.values()].filter((pid) => !this.#doomed.has(pid)));
  }

  #doom(subject, signal) {
    const pid = this.#victim(subject);
    this.#doomed.add(pid);
    return subject.signal(pid, signal);
  }
}
