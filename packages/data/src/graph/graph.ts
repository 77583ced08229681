import { InputError } from '#api';
import { NameIndex } from '../lists/name-index.js';
import { planList } from '../lists/plan-list.js';
import type { ListPart } from '../lists/plan-list.js';
import { readList } from '../lists/read-list.js';
import type { ListContext, ListRow } from '../lists/read-list.js';
import { quote } from '../messages.js';
import { isWord } from '../numbers.js';
import type { TablePlanContext } from '../table.js';
import { headLines } from '../text/lines.js';
import { decideAdjacency, decideEdges, notAnEdge } from './layout.js';
import type { GraphLayout, GraphOptions } from './layout.js';

/** One partition's share of a graph. Its other fields are the reader's own. */
export interface GraphPart {
  readonly kind: 'graph';
}

export interface Graph {
  /** Edges or lines of neighbours. */
  readonly rows: number;
  /** The names in this part, as `NameIndex` packs them. */
  readonly vertices: Uint8Array;
  /** For each edge, a position in `vertices`. */
  readonly sources: Uint32Array;
  readonly targets: Uint32Array;
  /** For each edge, if `weight` is set. */
  readonly weights?: Float64Array;
}

type Part = GraphPart & ListPart<GraphLayout>;

const WEIGHT_FORMAT = { decimal: '.', chosen: true } as const;

/** For a loader's `plan`: decides how to read edge or adjacency lists, and splits them by lines. */
export async function planGraph(options: GraphOptions, context: TablePlanContext): Promise<GraphPart[]> {
  if (options.columns && options.columns.length !== 2) {
    throw new InputError('--columns must name two columns: the source, then the target');
  }
  const decide = options.format === 'adjacency' ? decideAdjacency : decideEdges;
  const parts = await planList(options, context, async (file) => {
    const [banner] = await headLines(file.path, context.files, 1);
    if (!banner?.text.startsWith('%%MatrixMarket')) return decide(file, options, context.logger);
    if (!/coordinate.*general/i.test(banner.text) || options.format === 'adjacency') {
      throw new InputError(`${file.path}: a Matrix Market file must be "coordinate" and "general", and read as edges`);
    }
    // Its first row gives the matrix's size.
    const lines = file.lines.slice(1);
    return decide({ ...file, lines }, { ...options, format: 'edges', headerLine: 0 }, context.logger);
  });
  return parts.map((part): Part => ({ kind: 'graph', ...part }));
}

export async function loadGraph(part: GraphPart, context: ListContext): Promise<Graph> {
  const names = new NameIndex();
  let sources: Uint32Array = new Uint32Array((part as Part).lines.rows);
  let targets: Uint32Array = new Uint32Array(sources.length);
  let [rows, edges] = [0, 0];
  const add = (source: number, target: number) => {
    if (edges === sources.length) [sources, targets] = [doubled(sources), doubled(targets)];
    sources[edges] = source;
    targets[edges++] = target;
  };

  await readList(part as Part, context, (row) => {
    rows++;
    const { adjacency, indexes } = row.layout;
    if (adjacency) {
      const source = row.name(0, 'vertex', names);
      for (let cell = 1; cell < row.filled; cell++)
        if (!row.isEmpty(cell)) add(source, row.name(cell, 'vertex', names));
    } else {
      checkEdge(row);
      add(row.name(indexes[0]!, 'source', names), row.name(indexes[1]!, 'target', names));
    }
  });
  return { rows, vertices: names.pack(), sources: sources.subarray(0, edges), targets: targets.subarray(0, edges) };
}

function checkEdge(row: ListRow<GraphLayout>): void {
  const { width, weighted, header } = row.layout;
  if (row.filled > width && header) {
    throw row.fault(`the row has ${row.filled} cells and the header ${width}; quote names, or set --format adjacency`);
  }
  if (row.filled > width || row.count < 2) throw row.fault(`the row ${notAnEdge(row.filled)}`);
  if (weighted && row.filled === 3 && Number.isNaN(row.number(2, WEIGHT_FORMAT)) && isWord(row.text(2))) {
    const fix = 'set --format adjacency if it is a neighbour, or --columns 1,2 to ignore it';
    throw row.fault(`${quote(row.text(2))} is not a weight; ${fix}`, 2);
  }
}

function doubled(values: Uint32Array): Uint32Array {
  const larger = new Uint32Array(2 * values.length + 1);
  larger.set(values);
  return larger;
}
