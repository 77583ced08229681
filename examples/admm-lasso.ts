// The lasso, minimise ½‖Ax − b‖² + λ‖x‖₁, by consensus ADMM. Each partition fits its own rows, pulled towards a shared
// model z, and carries its dual variable u from round to round: hence snapshot() and restore().
//   imru run examples/admm-lasso.ts --fault kill:task=2,at=map,call=10
import { defineJob, done, next, sum } from 'imru';
import type { Context, MapContext, MapFunction, UpdateContext } from 'imru';

const params = { rows: 100, features: 12, lambda: 20, rho: 30, tolerance: 1e-9, maxRounds: 1000 };

type Params = typeof params;
type Vector = number[];
type Rows = { a: Vector[]; b: Vector };
type Answer = { proposal: Vector; disagreement: number };

const dot = (x: Vector, y: Vector) => x.reduce((total, value, j) => total + value * y[j]!, 0);
const minus = (x: Vector, y: Vector) => x.map((value, j) => value - y[j]!);

/** Made-up rows, in which only the first three features matter. */
export class Samples {
  load(_partition: unknown, { params: { rows, features }, random }: Context<Params>): Rows {
    const a = Array.from({ length: rows }, () => Array.from({ length: features }, () => 2 * random() - 1));
    return { a, b: a.map(([p = 0, q = 0, r = 0]) => 3 * p - 2 * q + r + (random() - 0.5)) };
  }
}

class LocalFit implements MapFunction<Vector, Answer, Rows, Params> {
  /** The last local fit, and the running sum of its differences from z. */
  private state?: { x: Vector; u: Vector };
  /** AᵀA + ρI and Aᵀb. Any call can rebuild this cache, so the snapshot leaves it out. */
  private normal?: Rows;

  map(z: Vector, { data, params: { rho } }: MapContext<Rows, Params>): Answer {
    const { a, b } = (this.normal ??= normalEquations(data, rho));
    const last = this.state ?? { x: z, u: z.map(() => 0) };
    const u = last.u.map((value, j) => value + last.x[j]! - z[j]!);
    const target = b.map((value, j) => value + rho * (z[j]! - u[j]!));
    const x = solve(a, target);
    this.state = { x, u };
    const gap = minus(x, z);
    return { proposal: x.map((value, j) => value + u[j]!), disagreement: dot(gap, gap) };
  }

  snapshot() {
    return this.state;
  }

  restore(state: LocalFit['state']) {
    this.state = state;
  }
}

class Consensus {
  initialize({ params: { features } }: Context<Params>) {
    return next(Array.from({ length: features }, () => 0));
  }

  update(total: Answer, { input, round, partitions, params: p }: UpdateContext<Vector, unknown, Params>) {
    const threshold = p.lambda / (p.rho * partitions);
    const shrink = (mean: number) => Math.max(0, mean - threshold) + Math.min(0, mean + threshold);
    const z = total.proposal.map((value) => shrink(value / partitions));
    const step = minus(z, input);
    const metrics = { disagreement: Math.sqrt(total.disagreement / partitions), step: Math.sqrt(dot(step, step)) };
    const converged = Math.max(metrics.disagreement, metrics.step) < p.tolerance;
    return converged || round >= p.maxRounds ? done({ weights: z, converged }, { metrics }) : next(z, { metrics });
  }
}

function normalEquations({ a, b }: Rows, rho: number): Rows {
  const columns = a[0]!.map((_, j) => a.map((row) => row[j]!));
  return {
    a: columns.map((left, i) => columns.map((right, j) => dot(left, right) + (i === j ? rho : 0))),
    b: columns.map((column) => dot(column, b)),
  };
}

/** Gauss-Jordan elimination. A positive definite matrix needs no pivoting. */
function solve(matrix: Vector[], target: Vector): Vector {
  let rows = matrix.map((row, i) => [...row, target[i]!]);
  for (let k = 0; k < rows.length; k++) {
    const pivot = rows[k]!.map((value, _, row) => value / row[k]!);
    rows = rows.map((row, i) => (i === k ? pivot : row.map((value, j) => value - row[k]! * pivot[j]!)));
  }
  return rows.map((row) => row.at(-1)!);
}

export default defineJob({
  module: import.meta.url,
  params,
  partitions: 4,
  data: Samples,
  map: LocalFit,
  reduce: sum,
  update: Consensus,
});
