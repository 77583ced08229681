import { existsSync } from 'node:fs';

const firstDirectory = currentDirectory();
// oxlint-disable-next-line typescript/unbound-method
const trueCwd = process.cwd;

/** Undefined once it has been deleted. */
function currentDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

/** Moves to a run's working directory. Another host may lack it, and on this one it may have been deleted. */
export function enterDirectory(path: string): void {
  const found = [path, firstDirectory].find((it) => it !== undefined && existsSync(it));
  process.cwd = trueCwd;
  if (found !== undefined) process.chdir(found);
  // Node remembers the path for the evaluators that started before it went, but would throw in this one.
  else process.cwd = () => path;
}
