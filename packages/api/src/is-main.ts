import { createRequire } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Whether the module at this URL or path is the script that Node was started with. It is never so inside an evaluator. */
export function isMain(module: string): boolean {
  const script = process.argv[1];
  if (script === undefined) return false;
  try {
    // As Node does for its entry point, this follows links and adds a missing extension.
    return createRequire(module).resolve(resolve(script)) === (isAbsolute(module) ? module : fileURLToPath(module));
  } catch {
    return false;
  }
}
