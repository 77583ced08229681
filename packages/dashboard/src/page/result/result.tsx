import './result.css';
import type { ResultView } from '../../views/result.js';
import type { RunView } from '../../views/run-reader.js';
import { formatBytes, formatNumber } from '../format.js';
import { Card, Command, Empty, Loading, Stats } from '../parts.js';
import { useView } from '../use-view.js';
import { HeldOutCards } from './held-out.js';
import { ModelTable } from './model-table.js';

export function Result({ run: { runId, status } }: { run: RunView }) {
  const { data, error } = useView<ResultView>(status === 'succeeded' ? `runs/${runId}/result` : undefined);
  if (status === 'running') return <Empty title="No result yet">It appears here when the run succeeds.</Empty>;
  if (status !== 'succeeded' || data?.kind === 'none')
    return <Empty title="No result">Only a run that has succeeded has one.</Empty>;
  if (!data) return <Loading error={error} />;
  const whole = (
    <p class="muted">
      <Command>resume {runId} --json</Command> prints all of it, and runs nothing.
    </p>
  );
  if (data.kind === 'large')
    return <Empty title={`The result is too large to show (${formatBytes(data.bytes)})`}>{whole}</Empty>;
  if (data.kind === 'model') return <Model runId={runId} model={data} />;
  return (
    <Card title="Value" aside={data.cut && <span class="muted">cut to size</span>}>
      <div class="stack">
        <pre class="value" tabIndex={0}>
          {data.text}
        </pre>
        {data.cut && whole}
      </div>
    </Card>
  );
}

function Model({
  runId,
  model: { outline, heldOut, canHoldOut },
}: {
  runId: string;
  model: ResultView & { kind: 'model' };
}) {
  return (
    <>
      <Card>
        <Stats items={outline.facts.map(([label, value]) => [label, formatNumber(value)])} />
      </Card>
      {heldOut && <HeldOutCards heldOut={heldOut} />}
      {!heldOut && canHoldOut && (
        <Card title="Held-out metrics">
          <p class="muted">
            No rows were held out. To judge the model, train it with <code>--validate-fraction 0.2</code>,{' '}
            <code>--folds 5</code> or <code>--validate FILE</code>.
          </p>
        </Card>
      )}
      {outline.table && <ModelTable table={outline.table} />}
      <p class="muted save">
        To save the model: <Command>resume {runId} --out model.json</Command>
      </p>
    </>
  );
}
