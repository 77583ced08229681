import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cli = join(root, 'packages/cli/bin/imru.js');

export const example = (file: string) => join(root, 'examples', file);
export const fixture = (file: string) => join(root, 'test/functional/jobs', file);

/** A new folder, removed when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A scratch folder that holds `files`, given by their relative paths. */
export function project(files: Record<string, string>) {
  const folder = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** The source of a job whose one partition evaluates `expression` once, which is then the result. */
export function jobSource(expression: string, { head = '', parts = '' } = {}) {
  return `import { defineJob, done, next } from 'imru';
${head}
class Mapper { async map(input, context) { return ${expression}; } }
class Update { initialize() { return next([0]); } update(total) { return done(total); } }
export default defineJob({
  module: import.meta.url, partitions: 1, map: Mapper, reduce: (left) => left, update: Update, ${parts}
});
`;
}

interface Options {
  /** The working directory, whose `.imru` is the run store. Default: a new scratch folder. */
  cwd?: string;
  env?: Record<string, string>;
}

/** Starts a program, which is killed when the test ends. */
export function start(command: string, args: string[], { cwd = scratch(), env }: Options = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, IMRU_HOME: '', ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
  /** Resolves once standard error or output matches, and rejects if the program ends before that. */
  const printed = (pattern: RegExp) =>
    new Promise<void>((resolve, reject) => {
      const check = () => {
        if (pattern.test(output.stderr) || pattern.test(output.stdout)) resolve();
      };
      for (const stream of [child.stdout, child.stderr]) stream.on('data', check);
      check();
      ended.then(() => reject(new Error(`it ended without printing ${pattern}:\n${output.stderr}`)), reject);
    });
  return { child, cwd, output, ended, printed };
}

export function startImru(args: string[], options?: Options) {
  return start(process.execPath, [cli, ...args], options);
}

/** Runs the CLI to its end. With `--json`, `report` is what it printed. */
export async function imru(args: string[], options?: Options) {
  const outcome = await startImru(args, options).ended;
  return { ...outcome, report: args.includes('--json') ? JSON.parse(outcome.stdout) : undefined };
}

/** The whole lines of a run's event log so far. */
export function loggedEvents(cwd: string, runId: string) {
  const lines = readFileSync(join(cwd, '.imru/runs', runId, 'events.jsonl'), 'utf8').split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** A zombie counts as gone: in a container, nobody may be there to reap it. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
