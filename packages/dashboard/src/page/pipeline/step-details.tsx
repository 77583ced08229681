import { useEffect, useRef } from 'preact/hooks';
import { hasLog } from '#store/workflow/records.js';
import type { Step } from '#store/workflow/records.js';
import type { LogFile } from '../../views/logs.js';
import { formatTime } from '../format.js';
import { LogView } from '../log-view.js';
import { Card, Facts, Loading } from '../parts.js';
import { linkTo } from '../route.js';
import { Status } from '../status.js';
import { useView } from '../use-view.js';
import { durationColumn } from '../workflow-parts.js';

/** `chosen`: the reader has picked this step, perhaps far down the page, and so is brought to it. */
export function StepDetails({ runId, step, chosen }: { runId: string; step: Step; chosen: boolean }) {
  const { name, kind, status, reason, tries, startedAt, error, warning } = step;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (chosen) box.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [chosen]);
  return (
    <div ref={box} class="columns">
      <Card title={`Step ${name}`} aside={<Status status={status} />}>
        <Facts
          items={[
            ['Error', error && <p class="message">{error}</p>],
            ['Warning', warning && <p class="message">{warning}</p>],
            [startedAt ? 'Why it ran' : 'Why', reason],
            ['Kind', kind],
            [kind === 'sweep' ? 'Sweep' : 'Run', step.runId && <a href={linkTo(step.runId)}>{step.runId}</a>],
            ['Started', startedAt && formatTime(startedAt)],
            ['Duration', durationColumn().cell(step)],
            ['Tries', tries],
          ]}
        />
      </Card>
      <StepLog runId={runId} step={step} />
    </div>
  );
}

function StepLog({ runId, step }: { runId: string; step: Step }) {
  const [live, cached] = [step.status === 'running', step.status === 'cached'];
  const shown = hasLog(step);
  const { data: logs, error } = useView<LogFile[]>(shown ? `runs/${runId}/logs` : undefined, live ? 1000 : undefined);
  const name = `${step.name}.log`;
  if (logs?.some((file) => file.name === name && file.bytes > 0)) {
    return <LogView runId={runId} name={name} title={cached ? `${name}, from when it last ran` : name} live={live} />;
  }
  const quiet = cached ? 'The step is cached, so it did not run.' : 'The step has printed nothing.';
  return (
    <Card title="Log">
      {shown && (!logs || error) ? (
        <Loading error={error} />
      ) : (
        <p class="muted">{shown ? quiet : 'The step has not started.'}</p>
      )}
    </Card>
  );
}
