import type { Confusion } from '#ml/metrics/verdict.js';
import type { HeldOut } from '../../views/result.js';
import { formatNumber } from '../format.js';
import { Card, Wrapping } from '../parts.js';
import { Predictions, Roc } from './square-plots.js';

const MAX_CLASSES = 30;

export function HeldOutCards({ heldOut }: { heldOut: HeldOut }) {
  const { verdict } = heldOut;
  const lack = lackOf(verdict);
  return (
    <div class="columns held-out">
      <div class="stack">
        <Metrics heldOut={heldOut} />
        {verdict?.confusion && <ConfusionTable {...verdict.confusion} />}
        {lack && <p class="muted">{lack}</p>}
      </div>
      {verdict?.rocs && <Roc curves={verdict.rocs} positive={verdict.confusion?.classes[1]} />}
      {verdict?.sample && <Predictions sample={verdict.sample} />}
    </div>
  );
}

/** What the page would show of such a model, and why it cannot. */
function lackOf(verdict: HeldOut['verdict']): string | undefined {
  const older = (what: string): string => `An older imru stored this run, without ${what}. Train it again to see that.`;
  if (!verdict) return older('a baseline, a confusion table, a ROC curve or predicted against true values');
  const { metrics, confusion, rocs, sample } = verdict;
  if ('rmse' in metrics) return sample ? undefined : older('predicted against true values');
  if (!confusion) return 'There is no confusion table: the classes are over 256, or some fold lacked one of them.';
  if (confusion.classes.length > 2) return 'A ROC curve is drawn only for two classes.';
  if (!('auc' in metrics)) return 'There is no ROC curve, as the held-out rows have only one class.';
  return rocs ? undefined : older('its ROC curve');
}

function Metrics({ heldOut: { metrics, sentences } }: { heldOut: HeldOut }) {
  // JSON has made null of what is not finite.
  const figure = (value: number | null): string => (value === null ? 'not finite' : formatNumber(value));
  return (
    <Card title="Held-out metrics">
      <div class="scrolls">
        <table class="model judged" aria-label="Held-out metrics">
          <thead>
            <tr>
              <th scope="col">metric</th>
              <th scope="col" class="number">
                model
              </th>
              <th scope="col" class="number">
                baseline
              </th>
            </tr>
          </thead>
          <tbody>
            {metrics.map(({ name, value, spread, baseline }) => (
              <tr key={name}>
                <th scope="row">
                  <Wrapping name={name} />
                </th>
                <td class="number">
                  <strong>{figure(value)}</strong>
                  {spread !== undefined && ` ±\u00a0${formatNumber(spread, 3)}`}
                </td>
                <td class="number muted">{baseline === undefined ? '–' : figure(baseline)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted note">{sentences.join(' ')}</p>
    </Card>
  );
}

function ConfusionTable({ classes, counts }: Confusion) {
  const totals = counts.map((row) => row.reduce((sum, count) => sum + count, 0));
  const commonest = new Set([...totals.keys()].sort((a, b) => totals[b]! - totals[a]!).slice(0, MAX_CLASSES));
  const shown = [...totals.keys()].filter((k) => commonest.has(k));
  return (
    <Card title="Confusion table">
      <div class="scrolls" tabIndex={0}>
        <table class="model confusion" aria-label="Confusion table">
          <thead>
            <tr>
              <th scope="col">true \ predicted</th>
              {shown.map((k) => (
                <th key={k} scope="col" class="number">
                  {classes[k]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((truth) => (
              <tr key={truth}>
                <th scope="row">{classes[truth]}</th>
                {shown.map((k) => (
                  <td
                    key={k}
                    class={`number ${k === truth ? 'good' : 'bad'}`}
                    style={{ '--share': counts[truth]![k]! / (totals[truth] || 1) }}
                  >
                    {formatNumber(counts[truth]![k]!)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown.length < classes.length && (
        <p class="muted note">
          These are the {shown.length} commonest of {classes.length} classes.
        </p>
      )}
    </Card>
  );
}
