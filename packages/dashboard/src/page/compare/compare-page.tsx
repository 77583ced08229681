import './compare.css';
import { namesIn } from '#store/comparison.js';
import type { Candidate, Comparison } from '../../views/comparison.js';
import { plural } from '../format.js';
import { Empty, Loading, Notice } from '../parts.js';
import { useTitle } from '../route.js';
import { useView } from '../use-view.js';
import { Curves } from './curves.js';
import { Differences } from './differences.js';
import { RunKey } from './looks.js';

const paceOf = (latest?: Comparison): number | undefined =>
  latest?.runs.every(({ status }) => status === 'succeeded') ? undefined : 2000;

export function ComparePage({ runIds }: { runIds: string[] }) {
  useTitle('Compare runs');
  const { data, error } = useView(`comparison?runs=${runIds.join()}`, paceOf);
  if (!data) return <Loading error={error} />;
  const { runs, problems } = data;
  return (
    <>
      <h1>{plural(runs.length, 'run')} side by side</h1>
      {[error, ...problems].map(
        (problem, i) =>
          problem && (
            <Notice key={i} tone="bad">
              {problem}
            </Notice>
          ),
      )}
      {runs.length === 0 ? (
        <Empty title="There is nothing to compare">
          Tick runs in <a href="#/">the list</a>.
        </Empty>
      ) : (
        <>
          <Differences runs={runs} />
          <Plots runs={runs} />
        </>
      )}
    </>
  );
}

function Plots({ runs }: { runs: Candidate[] }) {
  const all = runs.flatMap(({ curves }) => curves);
  // A metric of the last round alone is in the table, and its plot would be a dot for each run.
  const long = all.filter(({ rounds }) => rounds.length > 1);
  const drawn = new Set((long.length > 0 ? long : all).map(({ name }) => name));
  const names = namesIn(runs.map(({ metrics }) => metrics)).filter((name) => drawn.has(name));
  if (names.length === 0) return <Empty title="None of these runs has reported a metric" />;
  return (
    <>
      <div class="toolbar legend" role="group" aria-label="Legend">
        {runs.map(({ runId }, i) => (
          <RunKey key={runId} runId={runId} index={i} />
        ))}
      </div>
      <div class="columns">
        {names.map((name) => (
          <Curves key={name} name={name} runs={runs} />
        ))}
      </div>
    </>
  );
}
