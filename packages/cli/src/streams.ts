const writeOut = process.stdout.write.bind(process.stdout);

// A reader such as `head` may leave early. The run and its exit code go on regardless.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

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

/** Progress and messages, on standard error. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** From here on only `print` reaches standard output, whatever the job's module or its plan prints in this process. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

export async function exit(): Promise<never> {
  await Promise.all([new Promise((done) => writeOut('', done)), new Promise((done) => process.stderr.write('', done))]);
  process.exit();
}
