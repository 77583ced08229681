import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { COUNTS, EPOCH, rounds, storeRun } from '../../../test/stored.js';
import { History } from './history.js';
import { StatusReader, readStatus } from './status.js';

const at = (time: number, type: string, more = {}) => ({ type, time, ...more });
const FIRST = [at(1100, 'started'), at(1300, 'round', { round: 1 })];
const SECOND = [at(9200, 'started', { resumed: true }), at(9250, 'ended')];

test.each([
  ['a cancel', [...FIRST, at(1310, 'ended'), ...SECOND], [9000], [560, 0]],
  ['a death', [...FIRST, at(9100, 'warning'), ...SECOND], [9000], [550, 1]],
  ['a death, and a resume that could not launch', [...FIRST, at(5020, 'ended'), ...SECOND], [5000, 9000], [570, 0]],
  ['a death, in an older folder', [...FIRST, ...SECOND], [], [350, 1]],
])('the duration leaves out the pause after %s', (_, events, resumes, expected) => {
  const history = new History({ createdAt: 1000, resumes: resumes.map((time) => ({ at: time })) });
  for (const event of events) history.add(event);
  expect([history.durationMs, history.failures]).toEqual(expected);
});

test('a resume that still waits for its evaluators counts from its own start', () => {
  const history = new History({ createdAt: 1000, resumes: [{ at: 9000 }] });
  for (const event of FIRST) history.add(event);
  expect(history.durationAt(9040)).toBe(340);
});

test.each([
  ['an end', at(EPOCH + 20_000, 'ended')],
  ['no end', at(EPOCH + 20_000, 'warning', { message: 'long'.repeat(5000) })],
])(
  'skipping the rounds of an uneventful run changes nothing, though its first driver died and its log has %s',
  async (_, last) => {
    const early = [at(EPOCH - 900, 'started'), at(EPOCH, 'started', { resumed: true })];
    const attempt = at(EPOCH, 'attempt', { counts: COUNTS });
    const events = [...early, attempt, ...rounds(2000, (round) => (round === 700 ? { once: 7 } : { round }))];
    const { folder } = await storeRun(scratch(), 'r', { events: [...events, last], createdAt: EPOCH - 1000 });
    const status = await readStatus(folder);
    expect(status).toMatchObject({ durationMs: 20_100, failures: 1, metrics: { once: 7, round: 2000 } });
    expect(status).toEqual((await new StatusReader(folder, History).read()).status);
  },
);
