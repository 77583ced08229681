import { FatalError, Params, concat, defineJob } from '#api';
import type { JobDefinition, MapFunction, UpdateFunction } from '#api';
import { closeSlabs } from './arena.js';
import { HoldOutMapper, StatefulHoldOutMapper } from './hold-out/mapper.js';
import type { HoldOutParams } from './hold-out/params.js';
import type { Splitter } from './hold-out/split.js';
import { HoldOutUpdate } from './hold-out/update.js';
import { ownModule } from './own-module.js';

/**
 * `defineJob` for an algorithm of this package. Its mark makes `run.json` record the job's name as `algorithm`. One
 * that takes `validateFraction` and `folds` gives a `splitter`, and has a record for its reducer.
 */
export function algorithmJob<P extends object, Input, Output, U extends UpdateFunction>(
  definition: JobDefinition<P, Input, Output, U>,
  splitter?: Splitter,
): ReturnType<typeof defineJob<P, Input, Output, U>> {
  const holdingOut = holdOut(definition as JobDefinition, splitter) as object;
  const module = ownModule(definition.module);
  // An evaluator keeps the module for the next run, so no module variable of this package may change a result.
  const marks = { [Symbol.for('imru.algorithm')]: module, [Symbol.for('imru.endRun')]: closeSlabs };
  return defineJob({ ...definition, ...holdingOut, module, ...marks });
}

/** The wrappers are bound in place of the job's classes only in a run that needs them. */
function holdOut({ name, map, update, reduce }: JobDefinition, splitter?: Splitter): Partial<JobDefinition> {
  const [Mapper, Update] = [map as new () => MapFunction, update as new () => UpdateFunction];
  const Wrapper = 'snapshot' in Mapper.prototype ? StatefulHoldOutMapper : HoldOutMapper;
  return {
    reduce: splitter ? { ...(reduce as object), partitionRows: concat } : reduce,
    configure(container) {
      const { folds, validateFraction } = container.get<HoldOutParams>(Params);
      if (!folds && !validateFraction) return;
      if (!splitter) throw new FatalError(`${name} cannot split its rows`);
      container.bind<object>(Mapper).toDynamicValue(() => new Wrapper(Mapper, splitter));
      container.bind<object>(Update).toDynamicValue(() => new HoldOutUpdate(Update, splitter));
    },
  };
}
