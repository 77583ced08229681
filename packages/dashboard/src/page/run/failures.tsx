import type { ThrownError } from '#api/report.js';
import { formatDuration } from '#text';
import type { Incident } from '../../views/incidents.js';
import type { RunView } from '../../views/run-reader.js';
import { formatNumber, formatTime, plural } from '../format.js';
import { Card, Empty, Facts, Stats } from '../parts.js';
import { linkTo } from '../route.js';

export function Failures({ run }: { run: RunView }) {
  const { incidents, recoveries, warnings, error } = run;
  const soFar = run.live && incidents.some(({ unfinished }) => unfinished) ? ' so far' : '';
  const unlisted = run.moreIncidents;
  const told = incidents.at(-1)?.causes.some((cause) => cause.error);
  const lastThrown = told ? undefined : error?.cause;
  const quiet = run.status === 'running' ? 'Nothing has failed so far' : 'No task or evaluator failed';
  return (
    <>
      {lastThrown && (
        <Card title="The exception that ended the run">
          <Stack error={lastThrown} />
        </Card>
      )}
      {incidents.length === 0 && !lastThrown && <Empty title={quiet} />}
      {unlisted && <p class="muted">These are the latest {incidents.length} incidents. The event log has them all.</p>}
      {recoveries.count > 0 && (
        <Card>
          <Stats
            items={[
              ['Recoveries', formatNumber(recoveries.count)],
              ['Time lost', formatDuration(recoveries.lostMs) + soFar],
              ['Rounds redone', formatNumber(recoveries.roundsRedone)],
            ]}
          />
        </Card>
      )}
      {incidents.map((incident, i) => <IncidentCard key={i} incident={incident} run={run} />).reverse()}
      {warnings.length > 0 && (
        <Card title="Warnings">
          {warnings.map(({ time, message }, i) => (
            <Facts key={i} items={[[formatTime(time), message]]} />
          ))}
        </Card>
      )}
    </>
  );
}

function IncidentCard({ incident, run }: { incident: Incident; run: RunView }) {
  const { attempt, round, time, causes, failures } = incident;
  return (
    <Card
      title={`Attempt ${attempt}, ${round > 1 ? `after round ${formatNumber(round - 1)}` : 'before any round had finished'}`}
      aside={<span class="muted">{formatTime(time)}</span>}
    >
      <div class="stack">
        {causes.map(({ message, task, error }, i) => (
          <div key={i} class="cause">
            <p class="message">
              {message}
              {task !== undefined && ' · '}
              {task !== undefined && (
                <a href={linkTo(run.runId, 'logs', typeof task === 'number' ? `partition-${task}` : task)}>its log</a>
              )}
            </p>
            {error && <Stack error={error} />}
          </div>
        ))}
        {failures > causes.length && <p class="muted">And {plural(failures - causes.length, 'more failure')}.</p>}
        <p class="muted">{costOf(incident, run.status === 'running')}</p>
      </div>
    </Card>
  );
}

function costOf({ idle, next, lostMs = 0, unfinished }: Incident, live: boolean): string {
  if (idle) return 'It had no task, so no work was lost.';
  if (!next) return live ? 'Recovering…' : 'No attempt followed.';
  const goesOn = `Attempt ${next.attempt} went on from round ${formatNumber(next.afterRound + 1)}`;
  const [time, rounds] = [formatDuration(lostMs), plural(next.roundsRedone, 'finished round')];
  return live && unfinished
    ? `${goesOn}: ${time} lost so far, with ${rounds} to redo.`
    : `${goesOn}: ${time} lost, ${rounds} redone.`;
}

const Stack = ({ error }: { error: ThrownError }) => <pre tabIndex={0}>{textOf(error)}</pre>;

function textOf({ name, message, stack = '', cause }: ThrownError): string {
  const own = stack.includes(message) && stack ? stack : `${name}: ${message}\n${stack}`.trimEnd();
  return cause ? `${own}\ncaused by ${textOf(cause)}` : own;
}
