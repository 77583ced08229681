import { expect, test } from 'vitest';
import { commandEnvironment } from '#driver/runtimes/slurm/commands.js';
import { secretsToPass } from '#driver/runtimes/slurm/secrets.js';
import { AWS_GUARD } from '../../../../../test/aws-guard.js';

const { AWS_SECRET_ACCESS_KEY, AWS_ENDPOINT_URL } = AWS_GUARD;

test("Slurm's commands get AWS's settings, but not its secrets", () => {
  expect(commandEnvironment()).toMatchObject({ AWS_ENDPOINT_URL });
  expect(commandEnvironment()).not.toHaveProperty('AWS_SECRET_ACCESS_KEY');
});

test.each([
  [[], undefined, true],
  [['--export=all,A=1'], 'NONE', true],
  [['--export', 'PATH,AWS_SECRET_ACCESS_KEY'], undefined, true],
  [['--export=ALL', '--export', 'NONE'], undefined, false],
  [['--export=ALL,AWS_SECRET_ACCESS_KEY=other'], undefined, false],
  [[], 'PATH', false],
])('with %j and SBATCH_EXPORT=%s, evaluators get the secret: %s', (args, exported, isPassed) => {
  expect(secretsToPass(args, exported)).toEqual(isPassed ? { AWS_SECRET_ACCESS_KEY } : {});
});
