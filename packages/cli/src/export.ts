import type { Command } from 'commander';
import { checkOut } from './out-flag.js';
import { say } from './streams.js';

export function addExport(program: Command): void {
  program
    .command('export')
    .description('write a saved model in a format that other programs can run')
    .argument('<model>', 'a linear, logistic, kmeans or gbt model, from `imru train … --out`')
    .requiredOption('--onnx <file>', 'write ONNX here, with imputation, scaling and categories inside the graph')
    .addHelpText('after', '\nExample:\n  imru export model.json --onnx model.onnx')
    .action(async (path: string, { onnx }: { onnx: string }) => {
      const [{ fetchModel }, { writeOutput }, { toOnnx }] = await Promise.all([
        import('#ml/model/file.js'),
        import('#disk'),
        import('#ml/onnx/export.js'),
      ]);
      const model = await fetchModel(path);
      await checkOut(onnx, [path]);
      await writeOutput(onnx, toOnnx(model));
      say(`saved the ONNX model in ${onnx}`);
    });
}
