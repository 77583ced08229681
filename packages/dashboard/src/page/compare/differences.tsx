import { cellOf, namesIn, namesThatDiffer } from '#store/comparison.js';
import type { Cells } from '#store/comparison.js';
import { flagOf, formatDuration } from '#text';
import type { Candidate } from '../../views/comparison.js';
import { formatNumber } from '../format.js';
import { Card, Wrapping } from '../parts.js';
import { useQuery } from '../route.js';
import { RunKey } from './looks.js';

const GROUPS: [title: string, cellsOf: (run: Candidate) => Cells][] = [
  ['Parameters', ({ params }) => params],
  ['Last metrics', ({ metrics = {} }) => metrics],
  ['Run', factsOf],
];

function factsOf({
  job,
  status,
  rounds,
  durationMs,
  partitions,
  failures,
  runtime,
  settings,
  resultHash,
}: Candidate): Cells {
  return {
    Job: job,
    Status: status,
    Rounds: rounds,
    Duration: formatDuration(durationMs),
    Partitions: partitions,
    Failures: failures,
    Runtime: runtime ?? 'local',
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [flagOf(name), String(value)])),
    ...(resultHash && { 'Result’s hash': resultHash.slice(0, 8) }),
  };
}

/** A column for each run, and a row for each thing in which they differ. */
export function Differences({ runs }: { runs: Candidate[] }) {
  const [showAll, setShowAll] = useQuery('all');
  const toggle = (
    <label>
      <input type="checkbox" checked={!!showAll} onChange={() => setShowAll(showAll ? '' : 'yes')} /> and what is the
      same
    </label>
  );
  return (
    <Card title="What differs" aside={toggle}>
      <div class="table differences" tabIndex={0}>
        <table aria-label="What differs">
          <thead>
            <tr>
              <td />
              {runs.map(({ runId }, i) => (
                <th key={runId} scope="col">
                  <RunKey runId={runId} index={i} />
                </th>
              ))}
            </tr>
          </thead>
          {GROUPS.map(([title, cellsOf]) => (
            <Group key={title} title={title} all={runs.map(cellsOf)} showAll={!!showAll} />
          ))}
        </table>
      </div>
    </Card>
  );
}

function Group({ title, all, showAll }: { title: string; all: Cells[]; showAll: boolean }) {
  const names = showAll ? namesIn(all) : namesThatDiffer(all);
  return (
    <tbody>
      <tr class="group">
        <th scope="rowgroup" colSpan={all.length + 1}>
          {title} {names.length === 0 && <span class="muted">do not differ</span>}
        </th>
      </tr>
      {names.map((name) => (
        <tr key={name}>
          <th scope="row">
            <Wrapping name={name} />
          </th>
          {textsOf(all, name).map((text, i) => (
            <td key={i}>{text}</td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}

/** With as many digits as it takes to tell the values apart. */
function textsOf(all: Cells[], name: string): string[] {
  const values = all.map((cells) => cellOf(cells, name) ?? '–');
  const withDigits = (digits: number): string[] => values.map((value) => formatNumber(value, digits));
  let digits = 5;
  while (digits < 17 && new Set(withDigits(digits)).size < new Set(values).size) digits++;
  return withDigits(digits);
}
