import type { Membership } from '#store/workflow/membership.js';
import { formatNumber } from '../text.js';

/** For `imru status`: what a run is to its sweep or pipeline, with the verdict on a trial that did not succeed. */
export function formatMembership({ parent, trial, step }: Membership): string {
  if (!trial) return step ? `${parent}, as step ${step.name}` : parent;
  const { number, status, metric, value, round, reason, error } = trial;
  const part = `${parent}, as trial ${number}`;
  if (status === 'failed') return `${part}, which failed: ${error}`;
  if (status !== 'stopped') return part;
  const at = value === null ? '' : ` after round ${round}, at ${metric} ${formatNumber(value)}`;
  return `${part}, which was stopped for good${at}${reason ? `: ${reason}` : ''}`;
}
