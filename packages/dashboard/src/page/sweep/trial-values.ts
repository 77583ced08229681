import type { Choice, Objective, Search } from '#store/workflow/records.js';
import type { TrialView } from '../../views/workflow-reader.js';
import { formatNumber, formatValue } from '../format.js';
import { extentOf, scaleOf } from '../scale.js';
import type { Scale } from '../scale.js';

export interface Axis {
  title: string;
  ticks: Scale['ticks'];
  /** From 0 to 1, or undefined if the trial has no place on it. */
  place: (trial: TrialView) => number | undefined;
}

const MAX_CATEGORY_TICKS = 14;
/** Values that span more than this factor get a log axis. */
const WIDE = 100;

export function formatChoice(value: Choice | undefined): string {
  return typeof value === 'number' ? formatNumber(value) : formatValue(value ?? null);
}

/** The trials that succeeded with a finite value, in the order in which they ended, each with the best value so far. */
export function bestOverTime(trials: TrialView[], direction: Objective['direction']) {
  const pick = direction === 'minimize' ? Math.min : Math.max;
  let best: number | undefined;
  return trials
    .filter(({ status, value }) => status === 'succeeded' && typeof value === 'number')
    .sort((a, b) => a.endedAt! - b.endedAt!)
    .map((trial) => ({ trial, best: (best = pick(best ?? Number(trial.value), Number(trial.value))) }));
}

/** An axis for each searched parameter, and then the objective's. */
export function axesOf({ space, objective }: Search, trials: TrialView[]): Axis[] {
  const axes = Object.entries(space).map(([name, dimension]): Axis => {
    if (!('values' in dimension)) {
      const options = { log: dimension.scale === 'log', whole: dimension.type === 'int' };
      return numericAxis(name, [dimension.min, dimension.max], options, ({ params }) => params[name]);
    }
    const keys = dimension.values.map((value) => JSON.stringify(value));
    const at = (index: number): number => (index + 0.5) / keys.length;
    const labelOf = (value: Choice): string => (typeof value === 'number' ? String(value) : formatChoice(value));
    const stride = Math.ceil(keys.length / MAX_CATEGORY_TICKS);
    return {
      title: name,
      ticks: dimension.values.flatMap((value, i) => (i % stride === 0 ? { at: at(i), label: labelOf(value) } : [])),
      place({ params }) {
        const index = keys.indexOf(JSON.stringify(params[name]));
        return index === -1 ? undefined : at(index);
      },
    };
  });
  const extent = extentOf(trials.map(({ value }) => value));
  if (!extent) return [...axes, { title: objective.metric, ticks: [], place: () => undefined }];
  const log = extent[0] > 0 && extent[1] / extent[0] > WIDE;
  return [...axes, numericAxis(objective.metric, extent, { log }, ({ value }) => value)];
}

function numericAxis(
  name: string,
  extent: [number, number],
  options: { log: boolean; whole?: boolean },
  valueOf: (trial: TrialView) => unknown,
): Axis {
  const { ticks, place } = scaleOf(...extent, options);
  return {
    title: options.log ? `${name} (log)` : name,
    ticks,
    place(trial) {
      const value = valueOf(trial);
      return typeof value === 'number' ? place(value) : undefined;
    },
  };
}
