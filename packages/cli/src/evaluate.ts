import type { Command } from 'commander';
import type { Fields } from '#api/values.js';
import { run } from '#driver';
import { evaluate } from '#ml';
import type { EvaluateParams, EvaluateResult } from '#ml';
import { params as schema } from '#ml/evaluate/params.js';
import { formatVerdict } from '#ml/metrics/format.js';
import { toJson } from '#store/json.js';
import { execute } from './execute.js';
import { addRunFlags } from './flags.js';
import { addParamFlags, splitFlags } from './train/param-flags.js';

export function defineEvaluate(command: Command): void {
  const { model, file, ...flagged } = schema.declared;
  command.argument('<model>', model.help).argument('<data...>', file.help);
  addRunFlags(addParamFlags(command, flagged))
    .addHelpText('after', '\nExample:\n  imru evaluate model.json held-out.csv')
    .action(async (path: string, files: string[], { json, ...flags }: Fields & { json?: boolean }) => {
      const { params, options } = splitFlags(flags, flagged);
      await execute<EvaluateResult>(
        (hooks) =>
          run(evaluate, { ...options, params: { ...params, model: path, file: files } as EvaluateParams, ...hooks }),
        { json },
        // A success prints the metrics alone, and a failure its report.
        {
          onSuccess: () =>
            Promise.resolve({ json: false, formatResult: (result) => (json ? toJson(result) : formatVerdict(result)) }),
        },
      );
    });
  command.options.find(({ long }) => long === '--json')!.description = 'print the metrics as JSON, alone, on stdout';
}
