import assert from 'node:assert';
import { InputError, next } from '#api';
import type { Context, Step, UpdateContext, UpdateFunction } from '#api';
import type { GbtResult } from '#predict';
import { doneJudged, validationMetrics, verdictOf } from '../metrics/index.js';
import { findBinning } from './binning.js';
import { Boosting } from './boosting.js';
import type { Progress } from './boosting.js';
import { acceptCensus, layoutOf } from './census.js';
import type { Census } from './census.js';
import { WORDS } from './draw.js';
import { schemaOfMemory } from './in-memory.js';
import type { Settings } from './params.js';
import { firstRowsOf } from './protocol.js';
import type { Answer, Question } from './protocol.js';
import { samplePositions } from './sample.js';
import { chooseScales } from './setup.js';

/** Before the first tree, what is known so far. */
type State = Progress | { seed: number; census?: Census; firstRows?: number[] };
type Next = Step<Question, GbtResult, State>;

export class GbtUpdate implements UpdateFunction<Question, Answer, GbtResult, State, Settings> {
  initialize({ random }: Context<Settings>): Next {
    return next({ kind: 'census' }, { state: { seed: Math.floor(random() * WORDS) } });
  }

  update(answer: Answer, { input, state, params, logger }: UpdateContext<Question, State, Settings>): Next {
    const { seed } = state;
    if (answer.columns) {
      const schema = schemaOfMemory(answer, params, logger);
      const rows = answer.rows!.reduce((total, count) => total + count);
      const positions = samplePositions(rows, schema, seed);
      return next({ kind: 'sample', schema, positions, firstRows: firstRowsOf(answer.rows!) });
    }
    switch (input.kind) {
      case 'sample': {
        const binning = findBinning(answer.sample!, input.schema, params.bins, logger);
        return next({ kind: 'census', decided: { schema: input.schema, binning } });
      }
      case 'census': {
        const lateBins = answer.schema && findBinning(answer.sample!, answer.schema, params.bins, logger);
        const census = { ...answer.census!, ...(lateBins && { layout: layoutOf(lateBins) }) };
        const units = acceptCensus(census, params, logger);
        if (params.patience !== undefined && !census.validation) {
          throw new InputError('--patience needs held-out rows; add --validate-fraction 0.1, or --validate FILE');
        }
        if (params.classWeight && !census.classes) {
          throw new InputError('--class-weight needs classes, and the labels are numbers; add --task classify');
        }
        return next(
          { kind: 'totals', units, lateBins },
          { state: { seed, census, firstRows: firstRowsOf(answer.rows!) } },
        );
      }
      case 'totals': {
        const { census } = state;
        assert(census, 'the census comes before the totals');
        const scales = chooseScales(census, input.units, answer.totals!, params);
        const best = { count: 0, loss: Infinity, trainingLoss: Infinity };
        const progress = { seed, census, scales, count: 0, saplings: [], gradientScale: 1, peak: 1, best };
        return new Boosting(progress, params).start((state as { firstRows: number[] }).firstRows);
      }
      case 'grow':
        return new Boosting(state as Progress, params).advance(input, answer);
      case 'collect': {
        const { census, best } = state as Progress;
        const kept = params.patience !== undefined && { loss: best.trainingLoss };
        const verdict = answer.heldOut && verdictOf(answer.heldOut, census.classes);
        const metrics = { trees: input.count, ...kept, ...(verdict && validationMetrics(verdict)) };
        return doneJudged({ rows: census.training.rows, ...answer.model![0]! }, metrics, verdict);
      }
    }
  }
}
