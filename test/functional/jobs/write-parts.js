// Writes a file per partition. Its result is what the folder held when the last attempt began.
import { readdirSync } from 'node:fs';
import { concat, defineJob, done, next } from 'imru';
import { writePartition } from 'imru/data';

class Write {
  async map(_input, context) {
    const { params, partition, attempt } = context;
    const found = partition.index === 0 ? readdirSync(params.folder).sort() : [];
    function* lines() {
      for (let i = 0; i < 100_000; i++) {
        if (partition.index === 1 && attempt === 0 && i === 80_000) process.kill(process.pid, 'SIGKILL');
        yield `${partition.index},${i}\n`;
      }
    }
    await writePartition(context, params.folder, lines(), { extension: 'csv' });
    return found;
  }
}

class Once {
  initialize = () => next(null);
  update = (total) => done(total);
}

export default defineJob({
  module: import.meta.url,
  params: { folder: '' },
  partitions: 3,
  map: Write,
  reduce: concat,
  update: Once,
});
