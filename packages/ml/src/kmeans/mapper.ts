import type { MapContext, MapFunction } from '#api';
import { censusOf } from '../table/census.js';
import type { Census } from '../table/census.js';
import { denseOf } from '../table/dense.js';
import { tablesOf } from '../table/partition.js';
import { assign, scratchBytes } from './assign.js';
import type { Assignment } from './assign.js';
import { draw } from './draw.js';
import type { Draw } from './draw.js';
import { Memo } from './memo.js';
import type { Settings } from './params.js';
import { maxCandidates } from './seeding.js';

export interface Request {
  centers: Float64Array;
  /** How many rows to draw, far from `centers`. With 0, the rows are assigned to them instead. */
  draw: number;
}

export interface Answer {
  census: Census | undefined;
  drawn: Draw | undefined;
  assignment: Assignment | undefined;
  heldOut: { rows: number; inertia: number } | undefined;
}

export class KMeansMapper implements MapFunction<Request, Answer, unknown, Settings> {
  private memo?: Memo;

  map({ centers, draw: limit }: Request, context: MapContext<unknown, Settings>): Answer {
    const tables = tablesOf(context, undefined);
    const dims = Math.max(tables.training.schema.featureCount, tables.validation?.schema.featureCount ?? 0);
    const scratch = scratchBytes(maxCandidates(context.params.k), dims);
    const { values, rows } = denseOf(tables.training, scratch);
    const validation = tables.validation?.rows ? denseOf(tables.validation, scratch) : undefined;
    const assigning = limit === 0 && centers.length > 0;
    const memo = (this.memo ??= new Memo(rows));
    return {
      census: context.round === 1 ? censusOf(tables) : undefined,
      drawn: rows > 0 && limit > 0 ? draw(values, centers, dims, limit, context.random) : undefined,
      assignment: rows > 0 && assigning ? assign(values, centers, dims, { memo }) : undefined,
      heldOut:
        validation && assigning
          ? { rows: validation.rows, inertia: assign(validation.values, centers, dims).inertia }
          : undefined,
    };
  }
}
