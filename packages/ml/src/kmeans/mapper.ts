import type { MapContext, MapFunction } from '#api';
import { censusOf } from '../census.js';
import type { Census } from '../census.js';
import { tableOf } from '../partition-table.js';
import { assign } from './assign.js';
import type { Assignment } from './assign.js';
import { draw } from './draw.js';
import type { Draw } from './draw.js';
import { Memo } from './memo.js';
import type { Settings } from './params.js';

export interface Request {
  centers: Float64Array;
  /** How many rows to draw, far from `centers`. With 0, the rows are assigned to them instead. */
  draw: number;
}

export interface Answer {
  census: Census | undefined;
  drawn: Draw | undefined;
  assignment: Assignment | undefined;
}

export class KMeansMapper implements MapFunction<Request, Answer, unknown, Settings> {
  private memo?: Memo;

  map({ centers, draw: limit }: Request, context: MapContext<unknown, Settings>): Answer {
    const table = tableOf(context);
    const { values, rows } = table;
    const dims = table.features.length;
    const memo = (this.memo ??= new Memo(rows));
    return {
      census: context.round === 1 ? censusOf(table) : undefined,
      drawn: rows > 0 && limit > 0 ? draw(values, centers, dims, limit, context.random) : undefined,
      assignment: rows > 0 && limit === 0 && centers.length > 0 ? assign(values, centers, dims, { memo }) : undefined,
    };
  }
}
