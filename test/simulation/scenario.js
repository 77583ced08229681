import { parseFault } from '#protocol/faults.js';
import { withMoves } from './move-chaos.js';
import { underScheduler } from './scheduler.js';

/** The seed that runs on 1,000 evaluators. */
export const LARGE_SEED = 1000;

export const TIMING = { tickMs: 100, beatMs: 200, heartbeatTimeoutMs: 1000, launchTimeoutMs: 3000 };
const ROUND_TIMEOUT_MS = 6000;

/** What a seed runs, on what, and how many faults strike. */
export function drawScenario(seed, dice) {
  if (seed === LARGE_SEED) return { ...wideScenario(1000), strikes: ['crash', 'lost link', 'freeze'], strikeGap: 9000 };
  // So many chunks that a link runs out of credits within a round.
  const flood = dice.chance(0.01);
  const partitions = flood ? dice.whole(1, 3) : dice.pick([1, 2, 3, 3, 4, 5, 6, 7, 9, 13]);
  const evaluators = dice.whole(1, Math.min(partitions, 7));
  // Shared memory comes into use in an attempt's third round.
  const shared = seed % 7 === 1 || seed % 7 === 4;
  const rounds = (flood ? 2 : dice.pick([2, 3, 6])) + (shared ? 2 : 0);
  const scenario = {
    job: flood ? 'sum' : dice.pick(['sum', 'ordered', 'stateful', 'stateful', 'overlapping']),
    params: { width: flood ? 1200 : dice.pick([2, 9]), rounds },
    partitions,
    evaluators,
    hosts: dice.whole(1, shared ? 2 : 4),
    // How many writes to shared memory may be struck. Without it, sockets carry everything.
    tears: shared ? dice.whole(0, 3) : undefined,
    chunkBytes: flood ? 8 : dice.pick([8, 20, 32, 64, 1 << 20]),
    latencyMs: dice.pick([0.1, 2, 10]),
    workMs: dice.pick([0, 5, 40]),
    settings: {
      fanOut: dice.pick([undefined, undefined, 1, 2, 3]),
      minEvaluators: dice.chance(0.35) ? dice.whole(1, Math.ceil(evaluators / 2)) : undefined,
      spares: dice.pick([0, 1, 1, 2]),
      maxRetries: dice.pick([0, 1, 2, 10, 10, 10]),
      recoverUpdate: dice.chance(0.9),
      maxFailedFraction: dice.chance(0.1) ? 0.4 : undefined,
      roundTimeoutMs: !flood && dice.chance(0.4) ? ROUND_TIMEOUT_MS : undefined,
      checkpointIntervalMs: dice.pick([0, 0, 50, 1000]),
    },
    faults: dice.chance(0.25) ? [drawFault(dice, partitions)] : [],
    // Each round then waits until the one before is stored.
    backlogBytes: seed % 4 === 2 ? 1 : undefined,
    trace: seed % 10 === 1 ? { skewMs: 3_600_000 } : undefined,
    strikes: Array.from({ length: dice.whole(0, 5) }),
    strikeGap: flood ? 3000 : (evaluators + partitions) * rounds * 3,
  };
  // Each step of the update task takes most of the time allowed, and none may be taken for hung.
  if (scenario.settings.roundTimeoutMs && dice.chance(0.03)) {
    return { ...scenario, updateMs: 0.6 * ROUND_TIMEOUT_MS, faults: [], strikes: [] };
  }
  if (flood) return scenario;
  // Few draws have all that slices need: several hosts, many chunks, and no fan-out.
  if (seed % 14 === 1) {
    Object.assign(scenario, { hosts: 4, chunkBytes: 8, params: { width: 9, rounds } });
    scenario.settings.fanOut = undefined;
  }
  const run = seed % 3 === 0 && evaluators > 1 && partitions > evaluators ? withMoves(scenario, dice) : scenario;
  const runs = seed % 5 === 3 ? onFleet(run, dice) : run;
  return seed % 11 === 4 || seed % 20 === 8 ? underScheduler(runs, dice) : runs;
}

/** Two or three runs, which may overlap, and which mostly want the same data. */
function onFleet(scenario, dice) {
  const { job, params, evaluators, faults, strikeGap } = scenario;
  const runs = Array.from({ length: dice.whole(2, 3) }, (_, i) => ({
    job: dice.chance(0.8) ? job : dice.pick(['sum', 'stateful']),
    params: { width: dice.chance(0.8) ? params.width : 3, rounds: i === 0 ? params.rounds : 2 },
    seed: dice.chance(0.85) ? 0 : 1,
    share: dice.chance(0.5) ? 'all' : dice.whole(1, evaluators),
    overlaps: dice.chance(0.5),
    pauseMs: dice.pick([0, 0, 20, 300]),
    faults: i === 0 ? faults : [],
  }));
  const fleet = { runs, warm: dice.chance(0.5), holdBytes: dice.pick([300, Infinity, Infinity]) };
  return { ...scenario, fleet, strikeGap: 2 * strikeGap };
}

/** One partition to an evaluator, and ten evaluators to a host. */
export function wideScenario(evaluators) {
  return {
    job: 'sum',
    params: { width: 2, rounds: 4 },
    partitions: evaluators,
    evaluators,
    hosts: Math.ceil(evaluators / 10),
    chunkBytes: 1 << 20,
    latencyMs: 1,
    workMs: 5,
    settings: { spares: 1, maxRetries: 10, recoverUpdate: true, checkpointIntervalMs: 1000 },
    faults: [],
    strikes: [],
  };
}

function drawFault(dice, partitions) {
  const task = dice.chance(0.4) ? 'update' : dice.whole(0, partitions - 1);
  const at = dice.pick(['init', 'broadcast', 'reduce', 'dispose', ...(task === 'update' ? [task] : ['load', 'map'])]);
  const action = dice.pick(['kill', 'throw', 'freeze']);
  const call = ['init', 'load', 'dispose'].includes(at) ? 1 : dice.whole(1, 2);
  return parseFault(`${action}:task=${task},at=${at},call=${call},attempts=${dice.whole(1, 3)}`, partitions);
}
