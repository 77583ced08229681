// node halting-writer.js FOLDER ATTEMPT: writes half of a file, says so, and goes on once its standard input ends.
import { once } from 'node:events';
import { writePartition } from 'imru/data';

const [folder, attempt] = process.argv.slice(2);

async function* content() {
  yield attempt.repeat(300_000);
  console.log('half-way');
  await once(process.stdin.resume(), 'end');
  yield '\n';
}

await writePartition({ partition: { index: 0 }, attempt: Number(attempt) }, folder, content());
