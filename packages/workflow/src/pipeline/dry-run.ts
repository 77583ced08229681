import type { PipelineReport } from '../types.js';
import type { Scope } from './content.js';
import type { LoadedPipeline } from './load.js';
import { changedOutputs, stampOf, whyRun } from './stamp.js';
import type { Memories } from './stamp.js';
import type { LoadedStep } from './step.js';

/** What each step would do. It only reads. */
export async function foresee(
  { source, steps, graph }: LoadedPipeline,
  memories: Memories,
  restarted: ReadonlySet<string>,
  scope: Scope,
): Promise<PipelineReport['steps']> {
  const reasons = new Map<string, string | undefined>();
  const reasonOf = async (step: LoadedStep): Promise<string | undefined> => {
    const { name, work } = step;
    const memory = restarted.has(name) ? { state: 'restarted' as const } : memories.get(name);
    const stamp = await stampOf(step, source.folder, memories, scope);
    // What an earlier step is about to write again cannot be judged yet.
    const coming = graph.madeInputs(name).filter(({ from }) => reasons.get(from));
    for (const { file } of coming) stamp.inputs[file!] = memory?.stamp?.inputs[file!] ?? '';
    const tuner = work.kind === 'job' && work.paramsFrom && reasons.get(work.paramsFrom) && work.paramsFrom;
    if (tuner) stamp.params = memory?.stamp?.params;
    const doubts = coming.map(({ from, file }) => `if ${from} changes ${file}`);
    if (tuner) doubts.push(`if ${tuner} finds other parameters`);
    return (await whyRun(step, memory, stamp, scope)) ?? doubts[0];
  };
  const outlooks: [string, PipelineReport['steps'][string]][] = [];
  for (const step of steps) {
    const reason = await reasonOf(step);
    reasons.set(step.name, reason);
    const warning = reason ? undefined : await changedOutputs(step, memories.get(step.name), scope);
    outlooks.push([step.name, { status: reason ? 'pending' : 'cached', reason, warning }]);
  }
  return Object.fromEntries(outlooks);
}
