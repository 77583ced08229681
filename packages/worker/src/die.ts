import { rmSync } from 'node:fs';

/** Ends this process from any thread, with whatever the job has started in its process group. */
export function die(socketFolder?: string): void {
  try {
    if (socketFolder) rmSync(socketFolder, { recursive: true, force: true });
  } finally {
    try {
      process.kill(-process.pid, 'SIGKILL');
    } finally {
      process.kill(process.pid, 'SIGKILL');
    }
  }
}
