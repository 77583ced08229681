// How near balancing brings a round to the ideal, in which all work is shared in proportion to speed.
import { run } from 'imru/driver';
import unevenJob from './imru/uneven-job.js';
import { median, short } from './statistics.js';
import { markdownTable } from './table.js';

/** Round `judged` and the two after it are timed. */
const CASES = [
  {
    title: '4 of 8 partitions take 40× as long',
    evaluators: 2,
    partitions: 8,
    params: { heavy: 4, heavyMs: 400 },
    idealMs: 820,
    judged: 3,
  },
  {
    title: '1 of 4 evaluators turns 10× slower in round 6',
    evaluators: 4,
    partitions: 32,
    params: { slowFrom: 6 },
    idealMs: 320 / 3.1,
    judged: 15,
  },
  {
    title: '1 of 4 evaluators starts 10× slower',
    evaluators: 4,
    partitions: 32,
    params: { slowFrom: 1 },
    idealMs: 320 / 3.1,
    judged: 10,
  },
  { title: 'Even, each map ±80%', evaluators: 4, partitions: 32, params: { noise: 0.8 }, idealMs: 80, judged: 60 },
];

async function measure({ evaluators, partitions, params, judged }, balance) {
  const events = [];
  const options = { evaluators, partitions, params: { ...params, rounds: judged + 2 }, balance, keep: false };
  const { resultHash } = await run(unevenJob, { ...options, onEvent: (event) => events.push(event) });
  const rounds = events.filter(({ type, round }) => type === 'round' && round >= judged);
  const moved = events.filter(({ type }) => type === 'moved');
  return { resultHash, roundMs: median(rounds.map(({ durationMs }) => durationMs)), moved };
}

export async function reportBalance() {
  const rows = [];
  for (const it of CASES) {
    const [still, balanced] = [await measure(it, false), await measure(it, true)];
    if (still.resultHash !== balanced.resultHash) throw new Error(`${it.title}: balancing changed the result`);
    const moves = balanced.moved.map(({ moves, afterRound }) => `${moves.length} after round ${afterRound}`);
    const over = `${Math.round(100 * (balanced.roundMs / it.idealMs - 1))}%`;
    const times = [it.idealMs, still.roundMs, balanced.roundMs].map(short);
    rows.push([it.title, `${it.judged}–${it.judged + 2}`, ...times, over, moves.join(', ') || 'none']);
  }
  const figures = ['Ideal, ms>', 'Unbalanced, ms>', 'Balanced, ms>', 'Over the ideal>'];
  return markdownTable(['Job', 'Rounds', ...figures, 'Partitions moved'], rows);
}
