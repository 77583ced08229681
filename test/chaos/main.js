// Sends random SIGKILL and SIGSTOP to the processes of real runs, and holds each run to an undisturbed one.
// The seed decides what is done and after what pauses. Where that falls in a run is up to the machine.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Dice } from './dice.js';
import { PROGRAMS } from './programs.js';
import { Subject } from './subject.js';
import { AMBUSHES, Tormentor } from './tormentor.js';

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

async function runToEnd(name, disturb) {
  subject = new Subject(PROGRAMS[name], dice, disturb !== undefined);
  await disturb?.();
  writeFileSync(join(subject.home, 'calm'), '');
  await subject.until('the end', () => subject.report);
  await subject.awaitEvaluatorsGone();
  // The rounds of runs that overlap are read in any order.
  subject.rounds.sort(([a], [b]) => a.localeCompare(b));
  return subject;
}

async function trial(name, disturb) {
  if (!references.has(name)) references.set(name, (await runToEnd(name)).discard());
  const clean = references.get(name);
  const { report, rounds, moves } = await runToEnd(name, disturb);
  assert.equal(report.resultHash, clean.report.resultHash, 'the hash differs from the clean run');
  assert.deepEqual(rounds, clean.rounds, "the log's rounds differ from the clean run's");
  const { attempts, startedTasks, completedTasks, failedTasks, lostTasks } = report.counts;
  assert.equal(startedTasks, completedTasks + failedTasks + lostTasks, 'the counts do not add up');
  subject.discard();
  console.log(`${name}: same bits after ${attempts} attempts and ${moves} moves; ${tormentor.kills} kills so far`);
}

/** Disturbs a program for one turn, or until there have been so many kills. */
async function torment(name, kills) {
  if (name !== 'moves') {
    return trial(name, async () => {
      await subject.until('the first round', () => subject.rounds.length > 0);
      while (!subject.report && tormentor.kills < kills) {
        if (PROGRAMS[name].tears) await tormentor.tear(subject);
        if (!PROGRAMS[name].tears || dice.below(3) === 0) await tormentor.burst(subject);
      }
    });
  }
  for (let i = 0; i < AMBUSHES.length && tormentor.kills < kills; i++) {
    await trial(name, async () => {
      await tormentor.ambush(subject);
      if (dice.below(3) === 0) await tormentor.burst(subject);
    });
  }
}

console.log(`chaos: ${wanted} kills, seed ${values.seed}`);
try {
  // No program takes more than its share, so that even a few kills try every one.
  const names = Object.keys(PROGRAMS);
  const share = Math.ceil(wanted / names.length);
  for (let i = 0; tormentor.kills < wanted || i < names.length; i++) {
    await torment(names[i % names.length], tormentor.kills + Math.max(1, Math.min(share, wanted - tormentor.kills)));
  }
  const blows = JSON.stringify({ ...tormentor.tally, killInMove: tormentor.ambushes, tornWrite: tormentor.tears });
  console.log(`no hang and no changed bit in ${Math.round(process.uptime())} s: ${blows}`);
} catch (error) {
  console.error(`FAILED: ${error.message}\nwhat was done:\n  ${subject.diary.join('\n  ')}`);
  console.error(`the run is in ${subject.home}; again: npm run chaos -- --kills ${wanted} --seed ${values.seed}`);
  process.exit(1);
}
