import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Whether the module at `url` is the script that Node was started with. It is never so inside an evaluator. */
export function isMain(url: string): boolean {
  const script = process.argv[1];
  if (script === undefined || !url.startsWith('file:')) return false;
  try {
    // As Node does for its entry point, this follows links and adds a missing extension.
    return createRequire(url).resolve(resolve(script)) === fileURLToPath(url);
  } catch {
    return false;
  }
}
