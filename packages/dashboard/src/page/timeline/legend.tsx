import { PHASE_NAMES } from '#engine/spans.js';
import { PHASE_COLORS } from './colors.js';

export function Legend() {
  return (
    <ul class="legend" aria-label="Key">
      {PHASE_NAMES.map((name) => (
        <li key={name}>
          <i style={{ background: `var(${PHASE_COLORS[name]})` }} />
          {name}
        </li>
      ))}
      <li>
        <i class="idle" />
        idle
      </li>
      <li>
        <i class="unreported" />
        not reported
      </li>
      <li>
        <i class="outlier" />
        outlier
      </li>
      <li>
        <b aria-hidden="true">✕</b>
        failure
      </li>
      <li>
        <span aria-hidden="true">↓</span>
        move
      </li>
    </ul>
  );
}
