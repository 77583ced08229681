import type { Overview } from '../views/views.js';
import { Delete } from './actions.js';
import { Empty, Loading, Notice } from './parts.js';
import { PipelinePage } from './pipeline/pipeline-page.js';
import { RunPage } from './run/run-page.js';
import { embedded } from './source.js';
import { SweepPage } from './sweep/sweep-page.js';
import { useTrace } from './timeline/use-trace.js';
import { useView } from './use-view.js';

const LIVE_MS = 1000;
/** All but a run that has succeeded may be taken up again, so they are still watched. */
const STOPPED_MS = 3000;

const isLive = (view?: Overview): boolean => (view?.kind === 'run' ? view.live : view?.status === 'running');

function paceOf(latest?: Overview): number | undefined {
  // A sweep's verdict on a trial comes after the end of its run.
  if (isLive(latest) || latest?.membership?.trial?.status === 'running') return LIVE_MS;
  if (latest?.membership) return STOPPED_MS;
  return latest?.kind === 'run' && latest.status === 'succeeded' ? undefined : STOPPED_MS;
}

export function SubjectPage({ runId, tab, choice }: { runId: string; tab?: string; choice?: string }) {
  const { data, error, missing } = useView(`runs/${runId}/overview`, paceOf);
  // Here, and not in its tab, the page works on a long run's trace while the server is still reading its events.
  const timeline = useTrace(tab === 'timeline' ? runId : undefined, isLive(data));
  if (missing) {
    return (
      <Empty title={`There is no run ${runId}`}>
        It may have been deleted, or have failed before it could start. <a href="#/">See all runs</a>
      </Empty>
    );
  }
  if (!data && !error) return <Loading />;
  return (
    <>
      {!data && (
        <div class="heading">
          <h1>{runId}</h1>
          {!embedded && <Delete kind="run" runId={runId} />}
        </div>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {data?.kind === 'run' && <RunPage run={data} timeline={timeline} tab={tab} choice={choice} />}
      {data?.kind === 'sweep' && <SweepPage sweep={data} tab={tab} />}
      {data?.kind === 'pipeline' && <PipelinePage pipeline={data} tab={tab} choice={choice} />}
    </>
  );
}
