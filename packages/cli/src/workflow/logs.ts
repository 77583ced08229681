import { badOption } from '#api/errors.js';
import { toJson } from '#store/json.js';
import type { RunFolder } from '#store/run-folder.js';
import { readWorkflow } from '#store/workflow/read.js';
import { WorkflowLogs } from '#store/workflow/logs.js';
import type { WorkflowLogLine } from '#store/workflow/logs.js';
import { followRun } from '../follow.js';
import { printInTurn } from '../streams.js';
import { formatLogged } from '../text.js';

export async function showWorkflowLogs(
  folder: RunFolder,
  options: { task?: string; follow?: boolean; json?: boolean },
) {
  const { task, follow, json } = options;
  const stored = (await readWorkflow(folder))!;
  const [names, noun] =
    stored.kind === 'sweep'
      ? [stored.trials.map(({ number }) => String(number)), 'trial']
      : [stored.steps.map(({ name }) => name), 'step'];
  if (task !== undefined && !names.includes(task)) {
    const known = noun === 'step' ? names.join(', ') : `numbered 1 to ${names.length}`;
    throw badOption(`${folder.runId} has no ${noun} ${task}; its ${noun}s are ${known}`);
  }
  const logs = new WorkflowLogs(folder, task);
  await followRun(folder, follow, () => printInTurn(logs.read(), json ? toJson : format));
}

function format(line: WorkflowLogLine): string {
  if ('step' in line) return `[${line.step}] ${line.message}`;
  return `[trial ${line.trial}] ${formatLogged(line)}`;
}
