import type { Algorithm } from '../descriptor.js';
import { MAX_ROWS, noteOfCut } from '../outline.js';
import { formatColumns, largest } from '../summary.js';
import { pagerank } from './job.js';
import type { PageRankResult } from './update.js';

const SHOWN = 10;
const HEAD = ['vertex', 'rank'];

export const algorithm: Algorithm<PageRankResult> = {
  job: pagerank,
  description: 'rank the vertices of a directed graph',
  examples: ['links.txt --out ranks.json', 'flights.csv --columns origin,destination', 'graph.adj --format adjacency'],

  summarize({ edges, ranks }) {
    const vertices = Object.keys(ranks).length;
    const rest = vertices > SHOWN ? '; --json or --out gives every rank' : '';
    return `${formatColumns([HEAD, ...highest(ranks, SHOWN)])}\n\n${vertices} vertices, ${edges} edges${rest}`;
  },

  outline({ edges, ranks }) {
    const vertices = Object.keys(ranks).length;
    const notes = noteOfCut(MAX_ROWS, vertices, 'highest', 'vertices');
    return {
      facts: [
        ['Vertices', vertices],
        ['Edges', edges],
      ],
      table: { title: 'Ranks', head: HEAD, rows: highest(ranks, MAX_ROWS), bars: 1, notes },
    };
  },
};

function highest(ranks: PageRankResult['ranks'], count: number): [vertex: string, rank: number][] {
  const [names, values] = [Object.keys(ranks), Object.values(ranks)];
  return largest(values, count).map((i) => [names[i]!, values[i]!]);
}
