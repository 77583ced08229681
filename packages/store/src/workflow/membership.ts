import { statSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import { commandLine } from '../command-line.js';
import { RunFolder } from '../run-folder.js';
import { readWorkflow } from './read.js';
import type { StoredPipeline, StoredSweep } from './read.js';
import { isCutOff } from './records.js';
import type { Step } from './records.js';
import { verdictsOf } from './verdicts.js';
import type { Verdict } from './verdicts.js';
import { wayOn } from './way-on.js';

/** What a run, or a sweep, is to the sweep or the pipeline that started it. */
export interface Membership {
  parent: string;
  /** The words of the command that takes it on, through the outermost of its parents. */
  wayOn?: (string | number)[];
  /** The outermost parent that is running, if one is. It may yet need the run. */
  running?: string;
  /** Neither is there for a run of an earlier time that the pipeline has replaced. */
  trial?: Verdict;
  step?: Step;
  /** What the parent loses if it is deleted, as a sentence. */
  loss?: string;
}

type Part = Pick<Membership, 'trial' | 'step' | 'loss'>;

/** Undefined without a parent, or if that cannot be read: a damaged store must stay deletable. */
export async function readMembership(
  folder: RunFolder,
  read: typeof readWorkflow = readWorkflow,
): Promise<Membership | undefined> {
  const parents = parentsOf(folder);
  const readable = (parent?: RunFolder) => parent && read(parent).catch(() => undefined);
  const workflow = await readable(parents[0]);
  if (!workflow) return undefined;
  const root = parents.length > 1 ? await readable(parents.at(-1)) : workflow;
  const running = parents.findLast(({ hasDriver }) => hasDriver)?.runId;
  const part: Part = workflow.kind === 'sweep' ? asTrial(folder.runId, workflow) : asStep(folder.runId, workflow);
  const goesOn = part.trial ? isCutOff(part.trial) : part.step !== undefined;
  return { parent: workflow.runId, wayOn: goesOn && root ? wayOn(root) : undefined, running, ...part };
}

export function refuseWhileParentRuns(folder: RunFolder): void {
  const running = parentsOf(folder).findLast(({ hasDriver }) => hasDriver)?.runId;
  if (running === undefined) return;
  const fix = `wait for it to end, or stop it with: ${commandLine(['cancel', running], folder.home)}`;
  throw new CodedError('RUN_LOCKED', `${folder.runId} is part of ${running}, which is running and may need it; ${fix}`);
}

/** The nearest first. */
function parentsOf(folder: RunFolder): RunFolder[] {
  const family = [folder];
  try {
    for (const child of family) {
      const { parent } = child.readRecord();
      if (parent === undefined || family.some(({ runId }) => runId === parent)) break;
      const above = new RunFolder(folder.home, parent);
      // A read of a pipe would hang.
      if (statSync(above.file('run.json')).isFile()) family.push(above);
    }
  } catch {
    // What cannot be read has no parent to ask.
  }
  return family.slice(1);
}

function asTrial(runId: string, sweep: StoredSweep): Part {
  const trial = verdictsOf(sweep).find((it) => it.runId === runId);
  if (!trial) return {};
  const { number } = trial;
  const loss =
    number === sweep.best?.number
      ? `loses the result of its best trial, ${number}, and must run that trial again to write --out`
      : isCutOff(trial)
        ? `loses the progress of trial ${number}, which a resume starts again`
        : `keeps the verdict on trial ${number}, but loses its result, logs and curve`;
  return { trial, loss: `Sweep ${sweep.runId} ${loss}.` };
}

function asStep(runId: string, pipeline: StoredPipeline): Part {
  const step = pipeline.steps.find((it) => it.runId === runId);
  if (!step) return {};
  const loss =
    step.status === 'succeeded' || step.status === 'cached'
      ? `keeps the outputs of step ${step.name}, but loses the record of how they were made`
      : `loses the progress of step ${step.name}, which it starts again`;
  return { step, loss: `Pipeline ${pipeline.runId} ${loss}.` };
}
