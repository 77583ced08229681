import './timeline.css';
import { formatDuration } from '#text';
import type { TraceSummary } from '#trace/summary.js';
import { formatShare } from '#trace/words.js';
import { Card, Empty, Loading, Stats } from '../parts.js';
import { Explorer } from './explorer.js';
import type { TraceView } from './use-trace.js';

export function Timeline({ read, analysis, error, live }: TraceView & { live: boolean }) {
  if (!read) return <Loading error={error} />;
  if (!analysis) {
    return (
      <Empty title={live ? 'No trace so far' : 'This run has no trace'}>
        A trace begins with a run’s first attempt, unless it runs with <code>--no-trace</code>.
      </Empty>
    );
  }
  return (
    <div class="timeline stack">
      <Verdict summary={analysis.summary} />
      <Explorer {...analysis} />
    </div>
  );
}

function Verdict({ summary }: { summary: TraceSummary }) {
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
          ['Makespan', noted(formatDuration(makespanMs), 'from the first attempt on')],
          ['Area bound', noted(formatDuration(areaBoundMs), 'all work, shared evenly')],
          ['Critical-path bound', noted(formatDuration(criticalPathBoundMs), 'the longest chain of work')],
          [
            'Mappers idle',
            noted(idleness.mappers === undefined ? '–' : formatShare(idleness.mappers), 'over the whole run'),
          ],
        ]}
      />
    </Card>
  );
}
