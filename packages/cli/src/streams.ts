const writeOut = process.stdout.write.bind(process.stdout);

// A reader such as `head` may leave early. The run and its exit code go on regardless.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

/** The command's answer, on standard output. */
export function print(line: string): void {
  writeOut(`${line}\n`);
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
