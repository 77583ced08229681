import { describeCancel } from '#store/workflow/words.js';
import type { Overview } from '../views/views.js';
import { Action } from './action.js';
import { request } from './source.js';

type Subject = Pick<Overview, 'kind' | 'runId' | 'membership'>;

export function Cancel(subject: Subject) {
  const { kind, runId, membership } = subject;
  return (
    <Action
      label="Cancel…"
      question={`Cancel ${runId}?`}
      consequence={afterCancel(subject)}
      yes={`Cancel the ${membership?.trial ? 'trial' : kind}`}
      no="Let it run"
      act={() => request(`runs/${runId}/cancel`, 'POST')}
    />
  );
}

function afterCancel({ kind, membership }: Subject): string {
  const parts = { run: '', sweep: ' with its running trials', pipeline: ' with its running steps' };
  return describeCancel(membership) ?? `The ${kind} stops${parts[kind]}, and can be resumed later.`;
}

export function Delete({ kind, runId, membership }: Subject) {
  const remove = async (): Promise<void> => {
    await request(`runs/${runId}`, 'DELETE');
    location.replace('#/');
  };
  const { running, loss } = membership ?? {};
  const removed = `Its ${kind === 'run' ? 'result, checkpoints' : 'runs'} and logs are removed from the store.`;
  if (running) {
    const why = `It is part of ${running}, which is running and may need it. Wait for that to end, or cancel it.`;
    return <Action label="Delete…" question={`${runId} cannot be deleted now`} consequence={why} no="Close" />;
  }
  return (
    <Action
      label="Delete…"
      question={`Delete ${runId}?`}
      consequence={[removed, loss, 'This cannot be undone.'].filter(Boolean).join(' ')}
      yes={`Delete the ${kind}`}
      no="Keep it"
      act={remove}
    />
  );
}
