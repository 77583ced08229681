import { InputError } from '#api';
import { NameIndex } from '#data';
import type { Graph } from '#data';
import { toName } from '#predict/names.js';
import type { PageRankParams } from './params.js';

/** One partition of the run option `data`. */
export function graphFromRows(data: unknown, partition: number, params: PageRankParams): Graph {
  const { format, weight, undirected } = params;
  if (!Array.isArray(data))
    throw new InputError(`data[${partition}] must be an array of rows, such as [source, target]`);
  if (weight !== undefined && format === 'adjacency') throw new InputError('an adjacency list has no weights');
  const names = new NameIndex();
  const [sources, targets, weights]: [number[], number[], number[]] = [[], [], []];
  for (const [i, row] of (data as unknown[]).entries()) {
    const cells = Array.isArray(row) || ArrayBuffer.isView(row) ? (row as ArrayLike<unknown>) : [];
    const where = `data[${partition}][${i}]`;
    checkEdge(cells, where, params);
    const vertex = (j: number) => names.add(toName(cells[j], () => `${where}[${j}]`));
    const add = (source: number, target: number) => {
      sources.push(source);
      targets.push(target);
      if (weight !== undefined) weights.push(cells[2] as number);
    };
    const source = vertex(0);
    for (let j = 1; j < (format === 'adjacency' ? cells.length : 2); j++) {
      const target = vertex(j);
      add(source, target);
      if (undirected && target !== source) add(target, source);
    }
  }
  return {
    rows: data.length,
    vertices: names.pack(),
    sources: Uint32Array.from(sources),
    targets: Uint32Array.from(targets),
    ...(weight !== undefined && { weights: Float64Array.from(weights) }),
  };
}

function checkEdge(cells: ArrayLike<unknown>, where: string, { format, weight }: PageRankParams): void {
  if (weight !== undefined) {
    if (cells.length === 3 && Number.isFinite(cells[2]) && Number(cells[2]) >= 0) return;
    throw new InputError(`${where} must be [source, target, weight], with a finite weight of 0 or more`);
  }
  if (format === 'adjacency' || cells.length === 2 || (format && cells.length === 3)) return;
  throw new InputError(
    `${where} must be [source, target]; for a third value set weight to "3", or format to "edges" to ignore it, ` +
      'or format to "adjacency" for [vertex, ...neighbours]',
  );
}
