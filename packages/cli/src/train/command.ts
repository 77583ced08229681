import type { Command } from 'commander';
import type { Fields } from '#api/values.js';
import { prepareJob } from '#driver/bundle/prepare-job.js';
import { runFrom } from '#driver/run.js';
import { ALGORITHMS } from '#ml/algorithms.js';
import type { Algorithm } from '#ml/descriptor.js';
import { fetchModel } from '#ml/model/file.js';
import type { ModelName } from '#ml/model/file.js';
import type { ParamsSchema } from '#ml/params.js';
import { execute } from '../execute.js';
import { addRunFlags } from '../flags.js';
import { absoluteOut, checkOut } from '../out-flag.js';
import { TrainingEnd, inputsOf } from './ending.js';
import { addParamFlags, splitFlags } from './param-flags.js';

type Flags = Fields & { json?: boolean; out?: string; init?: string };

export function addAlgorithms(train: Command): void {
  for (const algorithm of ALGORITHMS) addAlgorithm(train, algorithm);
}

function addAlgorithm(train: Command, algorithm: Algorithm): void {
  const { job, description, examples } = algorithm;
  const { name } = job;
  const { file, ...flagged } = (job.params as ParamsSchema).declared;
  const command = train.command(name).description(description).argument('<data...>', file!.help);
  addParamFlags(command, flagged)
    .option('--init <model.json>', 'start from a saved model')
    .option('--out <model.json>', 'save the model, for `imru predict` or --init');

  addRunFlags(command)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  imru train ${name} ${example}`).join('\n')}`)
    .action(async (files: string[], { json, out, init, ...flags }: Flags) => {
      const { params, options } = splitFlags(flags, flagged);
      params.file = files.length === 1 ? files[0] : files;
      if (init !== undefined) params.init = (await fetchModel(init, name as ModelName)).result;
      if (out !== undefined) await checkOut(out, [...inputsOf(algorithm, params), init]);
      const origin = { prepare: () => prepareJob(job), cwd: process.cwd(), out: absoluteOut(out) };
      await execute(
        (hooks) => runFrom(origin, { ...options, params, ...hooks }),
        { json },
        new TrainingEnd(algorithm, out),
      );
    });
}
