import { InputError } from '#api';
import { NameIndex } from '#data';
import type { Graph } from '#data';
import { toName } from '../names/by-name.js';
import type { PageRankParams } from './params.js';

/** One partition of the run option `data`. */
export function graphFromRows(data: unknown, partition: number, format: PageRankParams['format']): Graph {
  if (!Array.isArray(data))
    throw new InputError(`data[${partition}] must be an array of rows, such as [source, target]`);
  const names = new NameIndex();
  const [sources, targets]: [number[], number[]] = [[], []];
  for (const [i, row] of (data as unknown[]).entries()) {
    const cells = Array.isArray(row) || ArrayBuffer.isView(row) ? (row as ArrayLike<unknown>) : [];
    const where = `data[${partition}][${i}]`;
    if (format !== 'adjacency' && cells.length !== 2 && !(format && cells.length === 3)) {
      throw new InputError(
        `${where} must be [source, target]; set format to "edges" for a third value that is an unused weight, ` +
          'or to "adjacency" for [vertex, ...neighbours]',
      );
    }
    const vertex = (j: number) => names.add(toName(cells[j], () => `${where}[${j}]`));
    const source = vertex(0);
    for (let j = 1; j < (format === 'adjacency' ? cells.length : 2); j++) {
      sources.push(source);
      targets.push(vertex(j));
    }
  }
  return {
    rows: data.length,
    vertices: names.pack(),
    sources: Uint32Array.from(sources),
    targets: Uint32Array.from(targets),
  };
}
