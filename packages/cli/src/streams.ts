import { fstatSync, writeFileSync } from 'node:fs';
import { hasCode } from '#store/files.js';

const writeOut = process.stdout.write.bind(process.stdout);
let outputError: Error | undefined;

process.stdout.on('error', (error: Error) => (outputError ??= error));
process.stderr.on('error', () => {});

// Node writes each chunk to a file once, and takes no notice when a full disk accepts only a part of it.
if (fstatSync(1).isFile()) {
  process.stdout._write = (chunk: Buffer, _, done) => {
    try {
      writeFileSync(1, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** The command's answer, on standard output. */
export function print(line: string): void {
  writeOut(`${line}\n`);
}

/** Prints any number of lines at the pace of their reader. It stops, and returns false, if that reader has gone. */
export async function printInTurn<T>(items: AsyncIterable<T>, format: (item: T) => string): Promise<boolean> {
  let text = '';
  const write = () => new Promise<boolean>((done) => writeOut(text, (error) => done(!error)));
  for await (const item of items) {
    text += `${format(item)}\n`;
    if (text.length < process.stdout.writableHighWaterMark) continue;
    if (!(await write())) return false;
    text = '';
  }
  return text === '' || write();
}

let saying: Promise<void> | undefined;

/** A promise while the reader of standard error is behind. */
export function roomToSay(): Promise<void> | undefined {
  if (!process.stderr.writableNeedDrain) return undefined;
  // The callback comes after a failure too, and 'drain' does not.
  return (saying ??= new Promise<void>((done) => process.stderr.write('', () => done())).finally(
    () => (saying = undefined),
  ));
}

/** Whether it is standard output's failure, which `exit` deals with. */
export function isOutputError(error: unknown): boolean {
  return error === outputError;
}

/** Progress and messages, on standard error. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** From here on only `print` reaches standard output, whatever the job's module or its plan prints in this process. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** An answer that did not reach standard output makes any command fail. */
export async function exit(): Promise<never> {
  // A device that is full refuses an empty write too, and that loses nothing.
  if (process.stdout.writableLength > 0) await new Promise((done) => writeOut('', done));
  // A stream reports its error after the write's callback.
  await new Promise(setImmediate);
  // A reader such as `head` may leave early, having seen enough.
  if (outputError && !hasCode(outputError, 'EPIPE', 'ECONNRESET')) {
    say(`imru: cannot write to standard output (${outputError.message}); free some space, or send it elsewhere`);
    process.exitCode ||= 1;
  }
  await new Promise((done) => process.stderr.write('', done));
  process.exit();
}
