import { rowOf, stack } from '../matrix.js';
import { assign } from './assign.js';
import type { Visitor } from './assign.js';

/**
 * A weighted sample without replacement: each row gets an exponential key divided by its weight, and the lowest keys
 * win. Samples merge without knowing the total weight, so one round draws one.
 */
export interface Draw {
  readonly limit: number;
  /** Ascending. */
  readonly keys: Float64Array;
  readonly points: Float64Array;
}

interface Ticket {
  key: number;
  row: number;
}

/** Draws up to `limit` rows, weighted by squared distance from `centers`, or evenly if there are none. */
export function draw(
  points: Float64Array,
  centers: Float64Array,
  dims: number,
  limit: number,
  random: () => number,
): Draw {
  let tickets: Ticket[] = [];
  let cutoff = Infinity;
  const offer = (row: number, weight: number) => {
    const uniform = random();
    // The exponential is never below its uniform, so most rows need no logarithm. A weight of 0 never passes.
    if (!(uniform < cutoff * weight)) return;
    tickets.push({ key: -Math.log1p(-uniform) / weight, row });
    if (tickets.length < 2 * limit) return;
    tickets = lowest(tickets, limit);
    cutoff = tickets.at(-1)!.key;
  };
  if (centers.length === 0) {
    for (let row = 0; row < points.length / dims; row++) offer(row, 1);
  } else {
    const visit: Visitor = (first, _labels, distances) => {
      for (let i = 0; i < distances.length; i++) offer(first + i, distances[i]!);
    };
    assign(points, centers, dims, { visit });
  }
  return collect(tickets, limit, (row) => rowOf(points, row, dims));
}

export function mergeDraws(left: Draw, right: Draw): Draw {
  const tickets = [...left.keys, ...right.keys].map((key, row) => ({ key, row }));
  const pointOf = ({ points, keys }: Draw, row: number) => rowOf(points, row, points.length / keys.length);
  const split = left.keys.length;
  return collect(tickets, left.limit, (row) => (row < split ? pointOf(left, row) : pointOf(right, row - split)));
}

function lowest(tickets: Ticket[], limit: number): Ticket[] {
  return tickets.sort((a, b) => a.key - b.key || a.row - b.row).slice(0, limit);
}

function collect(tickets: Ticket[], limit: number, pointOf: (row: number) => Float64Array): Draw {
  const winners = lowest(tickets, limit);
  const points = winners.map(({ row }) => pointOf(row));
  return { limit, keys: Float64Array.from(winners, ({ key }) => key), points: stack(points) };
}
