import { defineJob } from '#api';

/** `defineJob` for an algorithm of this package. Its mark makes `run.json` record the job's name as `algorithm`. */
export const algorithmJob: typeof defineJob = (definition) =>
  defineJob({ ...definition, [Symbol.for('imru.algorithm')]: definition.module });
