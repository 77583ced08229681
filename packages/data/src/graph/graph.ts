import { InputError } from '#api';
import { expandFiles } from '../expand-files.js';
import { NameIndex } from '../lists/name-index.js';
import { PairSink } from '../lists/pair-sink.js';
import type { PairRules } from '../lists/pair-sink.js';
import { Pairs } from '../lists/pairs.js';
import { planList, readList } from '../lists/plan-list.js';
import type { Form, ListContext, ListPart } from '../lists/plan-list.js';
import { reusePlan } from '../reuse-plan.js';
import type { TablePlanContext } from '../table.js';
import { ADJACENCY_CLUES, decideAdjacency } from './adjacency.js';
import { decideEdges, edgeClues, noteUndirected } from './layout.js';
import type { GraphOptions, Tell } from './layout.js';
import { checkUnusedWeight, weightIn } from './weights.js';

/** One partition's share of a graph. Its other fields are the reader's own. */
export interface GraphPart {
  readonly kind: 'graph';
}

/** The edges of one partition. */
export interface Graph {
  /** Edges or lines of neighbours, as the files list them. */
  readonly rows: number;
  /** The names in this part, as `NameIndex` packs them. */
  readonly vertices: Uint8Array;
  /** For each edge, a position in `vertices`. An undirected edge comes once in each direction. */
  readonly sources: Uint32Array;
  readonly targets: Uint32Array;
  /** For each edge, if `weight` is set. */
  readonly weights?: Float64Array;
}

interface Part extends GraphPart, ListPart {
  readonly adjacency: boolean;
  readonly undirected: boolean;
  readonly weight: string | undefined;
  /** It also has the vertices from 1 to this, which a size line declares. */
  readonly declared: number;
}

/** For a loader's `plan`: decides how to read edge or adjacency lists, and splits them by rows. */
export async function planGraph(options: GraphOptions, context: TablePlanContext): Promise<GraphPart[]> {
  const { format, columns, weight, undirected = false, separator, headerLine } = options;
  const adjacency = format === 'adjacency';
  if (columns && columns.length !== 2) {
    throw new InputError('--columns must name two columns: the source, then the target; --weight names the weight');
  }
  if (adjacency && (columns || weight !== undefined)) {
    throw new InputError(
      `${columns ? '--columns' : '--weight'} is for edge lists; in an adjacency list every cell is a vertex`,
    );
  }
  const paths = await expandFiles(options.files, context.files);
  return reusePlan(
    ['graph', format, columns, weight, undirected, separator, headerLine],
    paths,
    context,
    async (own) => {
      let declared = 0;
      const told = new Set<string>();
      // Each of a thousand files would say the same.
      const tell: Tell = (topic, notice) => {
        if (notice === undefined || told.has(topic)) return;
        own.logger.warn(notice);
        told.add(topic);
      };
      const parts = await planList(
        paths,
        options,
        adjacency ? ADJACENCY_CLUES : edgeClues(options),
        own,
        (file, matrix) => {
          declared = Math.max(declared, matrix?.rows ?? 0, matrix?.columns ?? 0);
          if (!undirected && !matrix?.mirror) noteUndirected(file, tell);
          return adjacency
            ? decideAdjacency(file, matrix, own.logger)
            : decideEdges(file, matrix, options, own.logger, tell);
        },
      );
      const shared = { kind: 'graph', adjacency, undirected, weight } as const;
      return parts.map((part, i): Part => ({ ...shared, ...part, declared: i === parts.length - 1 ? declared : 0 }));
    },
  );
}

/** For a loader's `load`: reads one part of a graph. */
export async function loadGraph(descriptor: GraphPart, context: ListContext): Promise<Graph> {
  const part = descriptor as Part;
  const names = new NameIndex();
  const pairs = new Pairs([names, names], part.rows * (part.undirected ? 2 : 1), part.weight !== undefined);
  await readList(part, context, (form) => new PairSink(pairs, rulesOf(part, form), form, context.logger));
  for (let vertex = 1; vertex <= part.declared; vertex++) names.add(String(vertex));
  const { rows, count, firsts, seconds, values } = pairs;
  return {
    rows,
    vertices: names.pack(),
    sources: firsts.subarray(0, count),
    targets: seconds.subarray(0, count),
    ...(values && { weights: values.subarray(0, count) }),
  };
}

function rulesOf({ adjacency, undirected, weight }: Part, { matrix }: Form): PairRules {
  const roles = adjacency ? (['vertex', 'vertex'] as const) : (['source', 'target'] as const);
  const shared = { roles, adjacency, mirror: undirected || matrix?.mirror ? 1 : 0 };
  if (weight === undefined) return { ...shared, leastValue: -Infinity, valueOf: checkUnusedWeight };
  return { ...shared, leastValue: 0, valueOf: (cell, { format }) => weightIn(cell, weight, format) };
}
