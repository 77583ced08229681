import type { Outline } from '#ml/outline.js';
import { CellText, Card } from '../parts.js';

/** Importances, coefficients, cluster sizes or ranks. */
export function ModelTable({
  table: { title, head, rows, last, bars, notes },
}: {
  table: NonNullable<Outline['table']>;
}) {
  const barred = rows.flatMap(([, ...values]) => values.slice(0, bars));
  const [low, high] = [Math.min(0, ...barred), Math.max(0, ...barred)];
  const share = (value: number): string => `${(100 * value) / (high - low || 1)}%`;
  const bar = (value: number) => (
    <span class="bar">
      <span
        class={value < 0 ? 'negative' : ''}
        style={{ marginLeft: share(Math.min(0, value) - low), width: share(Math.abs(value)) }}
      />
    </span>
  );
  return (
    <Card title={title}>
      <div class="scrolls" tabIndex={0}>
        <table class="model" aria-label={title}>
          <thead>
            <tr>
              {head.map((name, i) => (
                <th key={i} scope="col" class={i > 0 ? 'number' : ''}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows, ...(last ? [last] : [])].map(([name, ...values], row) => (
              <tr key={row}>
                <th scope="row">{name}</th>
                {values.map((value, i) => (
                  <td key={i} class="number">
                    <div class="measured">
                      {i < bars && row < rows.length && bar(value)}
                      <CellText value={value} />
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted note">{notes.join(' ')}</p>
    </Card>
  );
}
