import { Option } from 'commander';
import type { PageRankResult } from '#ml';
import { toNumber } from '../flags.js';
import type { Algorithm } from './algorithm.js';
import { addListFlags } from './list-flags.js';
import { formatColumns } from './summary.js';

const SHOWN = 10;

export const pagerank: Algorithm<PageRankResult> = {
  name: 'pagerank',
  description: 'rank the vertices of a directed graph',
  help: {
    data: 'edge lists or adjacency lists: files, folders or globs',
    maxRounds: 'the most iterations (default: 200)',
    tol: "stop when the ranks' changes add up to less than this; 0 runs all of --max-rounds (default: 1e-9)",
  },
  examples: ['links.txt --out ranks.json', 'flights.csv --columns origin,destination', 'graph.adj --format adjacency'],

  addFlags(command) {
    command
      .option('--damping <d>', 'the chance of following an edge (default: 0.85)', toNumber)
      // Taken so that the job can say why it has none.
      .addOption(new Option('--validate <file>').hideHelp());
    addListFlags(command, (group) =>
      group
        .option('--format <format>', '"edges": a source and a target; "adjacency": a vertex and its neighbours')
        .option('--columns <source,target>', 'the columns of an edge list, by name or position', (text) =>
          text.split(','),
        ),
    );
  },

  summarize({ edges, ranks }) {
    const names = Object.keys(ranks);
    const least = Float64Array.from(Object.values(ranks)).sort().at(-SHOWN) ?? 0;
    const top = names.filter((name) => ranks[name]! >= least).sort((a, b) => ranks[b]! - ranks[a]!);
    const table = formatColumns([['vertex', 'rank'], ...top.slice(0, SHOWN).map((name) => [name, ranks[name]!])]);
    const rest = names.length > SHOWN ? '; --json or --out gives every rank' : '';
    return `${table}\n\n${names.length} vertices, ${edges} edges${rest}`;
  },
};
