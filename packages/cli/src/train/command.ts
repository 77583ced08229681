import type { Command } from 'commander';
import type { Job } from '#api/job.js';
import type { Fields } from '#api/values.js';
import type { RunOptions } from '#driver';
import type { ModelName } from '#ml/model/file.js';
import { execute } from '../execute.js';
import { addRunFlags, toNumber } from '../flags.js';
import { checkOut } from '../out-flag.js';
import type { Algorithm } from './algorithm.js';
import { ALGORITHMS } from './algorithms.js';
import { saveRun } from './model-output.js';
import { formatHeldOut } from './summary.js';

type Flags = Fields & { json?: boolean; out?: string; init?: string };

export function addTrain(program: Command): void {
  const train = program.command('train').description('train a model on your files');
  for (const algorithm of ALGORITHMS) addAlgorithm(train, algorithm);
}

function addAlgorithm(train: Command, algorithm: Algorithm<unknown>): void {
  const { name, description, help, examples } = algorithm;
  const command = train.command(name).description(description).argument('<data...>', help.data);
  algorithm.addFlags(command);
  command.option('--max-rounds <n>', help.maxRounds, toNumber).option('--tol <t>', help.tol, toNumber);
  if (help.validate) command.option('--validate <file>', help.validate);
  const paramNames = new Set(command.options.map((option) => option.attributeName()));
  command
    .option('--init <model.json>', 'start from a saved model')
    .option('--out <model.json>', 'save the model, for `imru predict` or --init');

  addRunFlags(command)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  imru train ${name} ${example}`).join('\n')}`)
    .action(async (files: string[], { json, out, init, ...flags }: Flags) => {
      const [{ run }, ml] = await Promise.all([import('#driver'), import('#ml')]);
      const params: Fields = { file: files.length === 1 ? files[0] : files };
      const options: Fields & RunOptions = {};
      for (const [flag, value] of Object.entries(flags)) (paramNames.has(flag) ? params : options)[flag] = value;
      if (init !== undefined) params.init = ml.loadModel(init, name as ModelName).result;
      if (out !== undefined) await checkOut(out, [files, flags.validate, init]);
      await execute(
        (hooks) => run((ml as Fields)[name] as Job, { ...options, params, ...hooks }),
        { json, formatResult: (result, metrics) => algorithm.summarize(result) + formatHeldOut(metrics) },
        out === undefined ? undefined : (report) => saveRun(out, report),
      );
    });
}
