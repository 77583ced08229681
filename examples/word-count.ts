// Counts the words of some lines in one round. Partitions see different words, so their Maps are merged by key.
//   imru run examples/word-count.ts --set 'lines=["to be or","not to be"]'
import { byKey, defineJob, done, next, sum } from 'imru';
import type { MapContext } from 'imru';

const params = { lines: ['the driver counts the rounds', 'the evaluators map the partitions'] };

class Count {
  map(_: null, { params: { lines }, partition }: MapContext<unknown, typeof params>) {
    const counts = new Map<string, number>();
    for (let line = partition.index; line < lines.length; line += partition.count) {
      for (const word of lines[line]?.toLowerCase().match(/\p{L}+/gu) ?? [])
        counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    return counts;
  }
}

class Rank {
  initialize() {
    return next(null);
  }

  update(counts: Map<string, number>) {
    return done([...counts].sort(([, a], [, b]) => b - a));
  }
}

export default defineJob({ module: import.meta.url, params, map: Count, reduce: byKey(sum), update: Rank });
