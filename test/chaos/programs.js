// What the chaos run disturbs. Each has the ids of its runs, and the arguments with which node starts or resumes it.
import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const jobFile = (name) => pathOf(`../functional/jobs/${name}`);

/** `flags` decide the result. The settings never do. */
function command(job, flags, evaluators = [1, 2, 3, 4]) {
  const kebab = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return {
    runIds: ['r'],
    evaluators,
    argsOf: (settings, resumed) => [
      pathOf('../../packages/cli/bin/imru.js'),
      ...(resumed ? ['resume', 'r'] : ['run', jobFile(job), '--run-id', 'r', ...flags.split(' ')]),
      ...Object.entries(settings).map(([name, value]) =>
        typeof value === 'boolean' ? `--${value ? '' : 'no-'}${kebab(name)}` : `--${kebab(name)}=${value}`,
      ),
      '--json',
    ],
  };
}

/** The fleet runs these side by side, and the runs of each lane in turn. The second shares its data, and moves it. */
export const LANES = [
  { job: 'walk.js', params: { rounds: 300, dims: 1024 }, evaluators: 1, runIds: ['a0', 'a1', 'a2', 'a3', 'a4'] },
  { job: 'lumpy.js', params: { rounds: 12 }, evaluators: 2, runIds: ['b0', 'b1', 'b2', 'b3'] },
];

const WALK = '--partitions 7 --set rounds=1500 --set dims=1024';

export const PROGRAMS = {
  'walk.js': command('walk.js', WALK),
  'walk-with-momentum.js': command('walk-with-momentum.js', WALK),
  'a fleet': {
    runIds: LANES.flatMap(({ runIds }) => runIds),
    evaluators: [2, 3, 4],
    shared: true,
    argsOf: (settings) => [pathOf('fleet.js'), JSON.stringify(settings)],
  },
  moves: command('lumpy.js', '--set rounds=100 --balance', [2, 3, 4]),
  'torn writes': { ...command('torn-walk.js', WALK), tears: true },
};
