import { PHASE_NAMES } from '#engine/spans.js';
import type { PhaseName } from '#engine/spans.js';
import { cssColor } from '../canvas.js';

export const PHASE_COLORS: Record<PhaseName, string> = {
  load: '--purple',
  broadcast: '--sky',
  map: '--blue',
  reduce: '--orange',
  update: '--green',
  checkpoint: '--yellow',
  recovery: '--red',
};

const OTHERS = ['surface', 'raised', 'border', 'text', 'muted', 'red', 'font'] as const;

export type Colors = Record<(typeof OTHERS)[number], string> & { phases: string[] };

export function readColors(): Colors {
  const others = Object.fromEntries(OTHERS.map((name) => [name, cssColor(`--${name}`)]));
  return { ...others, phases: PHASE_NAMES.map((name) => cssColor(PHASE_COLORS[name])) } as Colors;
}
