import { badOption } from '#api/errors.js';
import type { Runtime } from '#driver';
import { unlessCancelled } from '#driver/cancel.js';
import { homeOf } from '#store/run-names.js';
import type { RunFolder } from '#store/run-folder.js';
import type { RunRecord } from '#store/run-record.js';
import { openSource } from '../definition/source.js';
import type { Source } from '../definition/source.js';
import { failureOf, unlessFailed } from '../failure.js';
import { Manager } from '../manager.js';
import { PIPELINE_RULES, checkWorkflowOptions } from '../options.js';
import { Runner } from '../runner.js';
import type { PipelineDefinition, PipelineOptions, PipelineReport, WorkflowOptions } from '../types.js';
import { withClaim } from './claim.js';
import { foresee } from './dry-run.js';
import { loadPipeline } from './load.js';
import type { LoadedPipeline } from './load.js';
import { Steps } from './steps.js';
import { folderOf, latestMemories, readSource, storePipeline, twinsOf } from './stored.js';

/**
 * Runs the steps that need it, given a definition or the path of its YAML or JSON file. It rejects with a
 * `WorkflowFailedError` when the pipeline is refused, fails or is cancelled. It installs no signal handler, never exits
 * and prints nothing.
 */
export async function pipeline<Params = Record<string, unknown>>(
  definition: PipelineDefinition<Params> | string | URL,
  options: PipelineOptions = {},
): Promise<PipelineReport<keyof Params>> {
  const start = async (): Promise<PipelineReport> => {
    const runtime = checkWorkflowOptions(options, PIPELINE_RULES);
    return drive(openSource(definition, options.cwd), options, runtime);
  };
  const report = await start().catch((error: unknown) => refusedPipeline(options.runId ?? '', error));
  return unlessFailed(report) as PipelineReport<keyof Params>;
}

export function refusedPipeline(runId: string, error: unknown): PipelineReport {
  return { runId, ...failureOf(error), steps: {} };
}

export async function resumePipeline(folder: RunFolder, record: RunRecord, options: WorkflowOptions, runtime: Runtime) {
  return drive(await readSource(folder, record), { ...options, runId: folder.runId }, runtime);
}

async function drive(source: Source, options: PipelineOptions, runtime: Runtime): Promise<PipelineReport> {
  const loaded = await unlessCancelled(loadPipeline(source), options.signal);
  const restarted = restartsOf(loaded, options);
  const home = homeOf(options.home);
  const folder = folderOf(loaded, home, options.runId);
  if (options.dryRun) {
    const memories = await latestMemories([folder, ...twinsOf(folder, home, source)]);
    const { signal } = options;
    const steps = await unlessCancelled(foresee(loaded, memories, restarted, { home, signal }), signal);
    return { runId: folder.runId, status: 'succeeded', dryRun: true, steps };
  }
  await Promise.all([folder, ...twinsOf(folder, home, source)].map(({ lock }) => lock.awaitIdle(options)));
  return withClaim(source.file, async () => {
    const release = await storePipeline(folder, source, options, runtime);
    return Manager.hold(folder, release, options, async (manager) => {
      // Again under the lock: of two that start at once on different hosts, at least one sees the other.
      const twins = twinsOf(folder, home, source);
      await Promise.all(twins.map(({ lock }) => lock.awaitIdle(options)));
      const memories = await latestMemories([folder, ...twins]);
      return Runner.hold(options, runtime, manager, (runner) =>
        new Steps(manager, runner, loaded).run(memories, restarted),
      );
    });
  });
}

function restartsOf({ graph }: LoadedPipeline, { restart = [] }: PipelineOptions): Set<string> {
  const withDescendants = (name: string): string[] => {
    if (graph.order.includes(name)) return [name, ...graph.descendantsOf(name)];
    throw badOption(`--restart: there is no step "${name}"; the steps are ${graph.order.join(', ')}`);
  };
  return new Set([restart].flat().flatMap(withDescendants));
}
