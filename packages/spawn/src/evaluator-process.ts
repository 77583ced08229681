import { spawn } from 'node:child_process';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { LaunchConfig } from '#protocol/launch.js';
import { canEnter } from './can-enter.js';
import { readOutputLines } from './output-lines.js';
import type { OnLine } from './output-lines.js';

/** How long to read on after an exit, when a process that the job started still holds the pipes. */
const DRAIN_MS = 500;
/** Node, the watchdog's thread and V8's young generation. */
const OVERHEAD_MB = 128;

export interface ProcessOptions {
  /** The evaluator's bundle, ZeroMQ's addon, and the builds of koffi's to try for shared memory. */
  files: [worker: string, addon: string, ...koffi: string[]];
  config: LaunchConfig;
  cwd: string;
  env: Record<string, string>;
  onLine(stream: 'stdout' | 'stderr', line: string): ReturnType<OnLine>;
}

export interface EvaluatorProcess {
  kill(): void;
  /** Says how the process ended, once its output has been read. */
  exited: Promise<string>;
}

/** V8 must know of a limit below the watchdog's, or garbage that it could collect would end the process. */
function heapFlags(memoryMb: number | undefined): string[] {
  if (memoryMb === undefined) return [];
  return [`--max-old-space-size=${Math.max(memoryMb - OVERHEAD_MB, Math.ceil(memoryMb / 2))}`];
}

/**
 * Every large round frees its buffers and allocates them again. Left to itself, glibc hands that memory back to the
 * kernel each time, and the page faults cost a quarter of the round. Under a memory limit, handing it back matters more.
 */
function allocatorSettings(memoryMb: number | undefined): Record<string, string> {
  if (memoryMb !== undefined) return {};
  return { MALLOC_MMAP_THRESHOLD_: String(32 * 1024 * 1024), MALLOC_TRIM_THRESHOLD_: String(128 * 1024 * 1024) };
}

export function spawnEvaluator(options: ProcessOptions): EvaluatorProcess {
  const { files, config, cwd, env } = options;
  const args = [...heapFlags(config.memoryMb), ...files];
  let child: ChildProcessWithoutNullStreams;
  try {
    // In a process group of its own, Ctrl-C reaches it only through the driver, and its children die with it.
    child = spawn(process.execPath, args, {
      // Otherwise the process inherits this one's, deleted or not.
      cwd: canEnter(cwd) ? cwd : undefined,
      env: { ...allocatorSettings(config.memoryMb), ...process.env, ...env },
      detached: true,
    });
  } catch (error) {
    // Node throws some failures, such as ENOMEM and E2BIG, and emits the others.
    return { kill: () => {}, exited: Promise.resolve((error as Error).message) };
  }
  let ended = false;
  const kill = (): void => {
    try {
      if (child.pid !== undefined && !ended) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group is empty already.
    }
  };
  const exited = new Promise<string>((resolve) => {
    let drain: NodeJS.Timeout | undefined;
    child.on('error', (error) => resolve(error.message));
    child.on('exit', () => {
      kill();
      ended = true;
      // A timer that fires late comes before the pipes are polled, and an immediate after.
      drain = setTimeout(() => setImmediate(() => child.stdio.forEach((pipe) => pipe?.destroy())), DRAIN_MS);
    });
    child.on('close', (code, signal) => {
      clearTimeout(drain);
      resolve(signal ?? `exit code ${code}`);
    });
  });
  if (child.pid === undefined) return { kill, exited };

  // A process that dies before it reads this is reported through its exit.
  child.stdin.on('error', () => {}).end(JSON.stringify(config));
  const read = (['stdout', 'stderr'] as const).map((stream) => {
    const reader = readOutputLines(child[stream], (line) => options.onLine(stream, line));
    child.on('exit', () => reader.hurry());
    return reader.done;
  });
  return { kill, exited: Promise.all(read).then(() => exited) };
}
