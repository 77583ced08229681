import type { Algorithm } from '../algorithms.js';
import { formatColumns } from '../summary.js';
import { pagerank } from './job.js';
import type { PageRankResult } from './update.js';

const SHOWN = 10;

export const algorithm: Algorithm<PageRankResult> = {
  job: pagerank,
  description: 'rank the vertices of a directed graph',
  examples: ['links.txt --out ranks.json', 'flights.csv --columns origin,destination', 'graph.adj --format adjacency'],

  summarize({ edges, ranks }) {
    const names = Object.keys(ranks);
    const least = Float64Array.from(Object.values(ranks)).sort().at(-SHOWN) ?? 0;
    const top = names.filter((name) => ranks[name]! >= least).sort((a, b) => ranks[b]! - ranks[a]!);
    const table = formatColumns([['vertex', 'rank'], ...top.slice(0, SHOWN).map((name) => [name, ranks[name]!])]);
    const rest = names.length > SHOWN ? '; --json or --out gives every rank' : '';
    return `${table}\n\n${names.length} vertices, ${edges} edges${rest}`;
  },
};
