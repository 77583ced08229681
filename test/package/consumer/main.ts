import { JobFailedError, run } from 'imru/driver';
import { runInProcess } from 'imru/testing';
import job from './broadcast-reduce.js';

const params = { dims: 3, iterations: 5 };
const report = await run(job, { evaluators: 2, params, fault: 'kill:task=2,at=map,call=2' });
const result: Int32Array = report.result;
const refused: unknown = await run(job, { evaluators: 0 }).catch((error: unknown) => error);

console.log(
  JSON.stringify({
    result: [...result],
    attempts: report.counts.attempts,
    sameHash: report.resultHash === (await runInProcess(job, { params })).resultHash,
    refusal: refused instanceof JobFailedError && refused.code,
  }),
);
