import type { MapContext } from '#api';
import { fastestForm, totalWeight } from '../table/design.js';
import type { Design, Designs } from '../table/design.js';
import { TableMapper } from '../table/mapper.js';
import type { Assignment } from './assign.js';
import { clustersOf } from './clusters.js';
import { draw } from './draw.js';
import type { Draw } from './draw.js';
import { Memo } from './memo.js';
import type { Settings } from './params.js';
import type { Points } from './points.js';

export interface Request {
  centers: Points;
  /** How many rows to draw, far from `centers`. With 0, the rows are assigned to them instead. */
  draw: number;
}

export interface Answer {
  drawn?: Draw | undefined;
  assignment?: Assignment | undefined;
  heldOut?: { weight: number; inertia: number } | undefined;
}

export class KMeansMapper extends TableMapper<Request, Answer, Settings> {
  protected readonly labels = undefined;
  private memo?: Memo;

  protected survey(): Answer {
    return {};
  }

  protected pass({ centers, draw: limit }: Request, { training, validation }: Designs, { random }: MapContext): Answer {
    const form = (design: Design) => (centers.columns ? design : fastestForm(design));
    if (limit > 0) return { drawn: training && draw(form(training), centers, limit, random) };
    return {
      assignment: training && clustersOf(form(training), centers, (this.memo ??= new Memo(training.rows))),
      heldOut: validation && {
        weight: totalWeight(validation),
        inertia: clustersOf(form(validation), centers).inertia,
      },
    };
  }
}
