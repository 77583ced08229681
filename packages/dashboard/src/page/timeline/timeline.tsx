import './timeline.css';
import { useMemo } from 'preact/hooks';
import { decodeTrace } from '#store/trace/decode.js';
import type { Trace } from '#store/trace/model.js';
import { summarizeTrace } from '#store/trace/summary.js';
import { formatMs, formatShare } from '#store/trace/words.js';
import type { TimelineView } from '../../timeline/view.js';
import { Card, Empty, Loading, Stats } from '../parts.js';
import { useView } from '../use-view.js';
import { Explorer } from './explorer.js';

const POLL_MS = 1500;

export function Timeline({ runId, live }: { runId: string; live: boolean }) {
  const { data, error } = useView<TimelineView>(`runs/${runId}/timeline`, live ? POLL_MS : undefined);
  const { trace, problem } = useMemo(() => decode(data?.base64 ?? ''), [data?.base64]);
  if (!data || problem) return <Loading error={problem ?? error} />;
  if (!trace) {
    return (
      <Empty title={live ? 'No trace so far' : 'This run has no trace'}>
        A trace begins with a run’s first attempt, unless it runs with <code>--no-trace</code>.
      </Empty>
    );
  }
  return (
    <div class="timeline stack">
      <Verdict trace={trace} />
      <Explorer key={runId} trace={trace} />
    </div>
  );
}

function decode(base64: string): { trace?: Trace; problem?: string } {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  try {
    return { trace: decodeTrace(bytes) };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

function Verdict({ trace }: { trace: Trace }) {
  const summary = useMemo(() => summarizeTrace(trace), [trace]);
  const { makespanMs, areaBoundMs, criticalPathBoundMs, idleness } = summary;
  const noted = (figure: string, note: string) => (
    <>
      {figure}
      <small class="muted">{note}</small>
    </>
  );
  return (
    <Card>
      <p class="verdict">{summary.sentence}</p>
      <Stats
        items={[
          ['Makespan', noted(formatMs(makespanMs), 'from the first attempt on')],
          ['Area bound', noted(formatMs(areaBoundMs), 'all work, shared evenly')],
          ['Critical-path bound', noted(formatMs(criticalPathBoundMs), 'the longest chain of work')],
          [
            'Mappers idle',
            noted(idleness.mappers === undefined ? '–' : formatShare(idleness.mappers), 'over the whole run'),
          ],
        ]}
      />
    </Card>
  );
}
