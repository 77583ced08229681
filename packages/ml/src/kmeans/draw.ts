import type { Design } from '../table/design.js';
import type { Visitor } from './assign.js';
import { visitNearest } from './clusters.js';
import { joinPoints, pickPoints } from './points.js';
import type { Points } from './points.js';

/**
 * A weighted sample without replacement: each row gets an exponential key divided by its weight, and the lowest keys
 * win. Samples merge without knowing the total weight, so one round draws one.
 */
export interface Draw {
  readonly limit: number;
  readonly dims: number;
  /** Ascending. */
  readonly keys: Float64Array;
  readonly points: Points;
}

interface Ticket {
  key: number;
  row: number;
}

/** Draws up to `limit` rows, by their weight times their squared distance from `centers`, if there are any. */
export function draw(design: Design, centers: Points, limit: number, random: () => number): Draw {
  const { rows, dims, weights } = design;
  let tickets: Ticket[] = [];
  let cutoff = Infinity;
  const offer = (row: number, distance: number) => {
    const weight = weights ? weights[row]! * distance : distance;
    const uniform = random();
    // The exponential is never below its uniform, so most rows need no logarithm. A weight of 0 never passes.
    if (!(uniform < cutoff * weight)) return;
    tickets.push({ key: -Math.log1p(-uniform) / weight, row });
    if (tickets.length < 2 * limit) return;
    tickets = lowest(tickets, limit);
    cutoff = tickets.at(-1)!.key;
  };
  if (centers.values.length === 0) {
    for (let row = 0; row < rows; row++) offer(row, 1);
  } else {
    const visit: Visitor = (first, _labels, distances) => {
      for (let i = 0; i < distances.length; i++) offer(first + i, distances[i]!);
    };
    visitNearest(design, centers, visit);
  }
  const winners = lowest(tickets, limit);
  const points = pickPoints(
    design,
    winners.map(({ row }) => row),
  );
  return { limit, dims, keys: keysOf(winners), points };
}

export function mergeDraws(left: Draw, right: Draw): Draw {
  const tickets = [...left.keys, ...right.keys].map((key, row) => ({ key, row }));
  const winners = lowest(tickets, left.limit);
  const points = joinPoints(left.points, right.points, left.dims, (rows) => winners.map(({ row }) => rows[row]!));
  return { ...left, keys: keysOf(winners), points };
}

function lowest(tickets: Ticket[], limit: number): Ticket[] {
  return tickets.sort((a, b) => a.key - b.key || a.row - b.row).slice(0, limit);
}

function keysOf(tickets: Ticket[]): Float64Array {
  return Float64Array.from(tickets, ({ key }) => key);
}
