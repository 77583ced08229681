// Sends random SIGKILL and SIGSTOP to the processes of real runs, and holds each run to an undisturbed one.
// The seed decides what is done and after what pauses. Where that falls in a run is up to the machine.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { Dice } from './dice.js';
import { Subject } from './subject.js';
import { Tormentor } from './tormentor.js';

const JOBS = ['walk.js', 'walk-with-momentum.js'];

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '50' }, seed: { type: 'string', default: String(randomInt(2 ** 32)) } },
});
if (!/^[1-9]\d*$/.test(values.kills) || !/^\d+$/.test(values.seed)) {
  console.error('usage: npm run chaos -- [--kills N] [--seed S], with whole numbers and N above 0');
  process.exit(2);
}
const wanted = Number(values.kills);
const dice = new Dice(values.seed);
const tormentor = new Tormentor(dice);
const references = new Map();
let subject;
process.on('exit', () => subject?.killAll());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

async function runToEnd(job, disturb) {
  subject = new Subject(job, dice, disturb !== undefined);
  await subject.until('the first round', () => subject.rounds.length > 0);
  await disturb?.();
  await subject.until('the end', () => subject.report);
  await subject.awaitEvaluatorsGone();
  return subject;
}

async function trial(job, kills) {
  if (!references.has(job)) references.set(job, (await runToEnd(job)).discard());
  const clean = references.get(job);
  const { report, rounds } = await runToEnd(job, async () => {
    while (!subject.report && tormentor.kills < kills) await tormentor.burst(subject);
  });
  assert.equal(report.resultHash, clean.report.resultHash, 'the hash differs from the clean run');
  assert.deepEqual(rounds, clean.rounds, "the log's rounds differ from the clean run's");
  const { attempts, startedTasks, completedTasks, failedTasks, lostTasks } = report.counts;
  assert.equal(startedTasks, completedTasks + failedTasks + lostTasks, 'the counts do not add up');
  subject.discard();
  console.log(`${job}: same bits after ${attempts} attempts; ${tormentor.kills} kills so far`);
}

console.log(`chaos: ${wanted} kills, seed ${values.seed}`);
try {
  // No run takes more than its share, so that even a few kills try every job.
  const share = Math.ceil(wanted / JOBS.length);
  for (let i = 0; tormentor.kills < wanted; i++) {
    await trial(JOBS[i % JOBS.length], Math.min(wanted, tormentor.kills + share));
  }
  console.log(`no hang and no changed bit in ${Math.round(process.uptime())} s: ${JSON.stringify(tormentor.tally)}`);
} catch (error) {
  console.error(`FAILED: ${error.message}\nwhat was done:\n  ${subject.diary.join('\n  ')}`);
  console.error(`the run is in ${subject.home}; again: npm run chaos -- --kills ${wanted} --seed ${values.seed}`);
  process.exit(1);
}
