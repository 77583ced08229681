import { createRequire } from 'node:module';
import 'zeromq';

/** The evaluator's bundle, and the one of ZeroMQ's addons that loaded in this process. */
export function localWorkerFiles(): [worker: string, addon: string] {
  const require = createRequire(import.meta.url);
  const addon = Object.keys(require.cache).find((path) => /zeromq[\\/].*addon\.node$/.test(path))!;
  return [require.resolve('#worker/evaluator.cjs'), addon];
}
