// The process that holds an anchor's lease for as long as its standard input, a pipe from the driver, stays open.
import { CLEAN_UP_MS } from './anchor.js';
import type { Job, Lease } from './anchor.js';
import { Api } from './api.js';

const RENEWALS_PER_LEASE = 6;
/** A Job fails only once. Its next lapse deletes the pods with no second chance, so that lease must outlast an outage. */
const LAST_LEASES = 20;

const { endpoint, job, createdAt, leaseMs } = JSON.parse(process.argv[2]!) as Lease;
const api = new Api(endpoint);
const patch = (spec: object): Promise<Job> => api.call('PATCH', api.pathOf('jobs', job), { spec });
const seconds = (ms: number): number => Math.ceil(ms / 1000);

async function renew(): Promise<void> {
  // The deadline counts from the Job's start. The wall clock may be set back, and the other one stops during sleep.
  const ageMs = Math.max(Date.now(), performance.timeOrigin + performance.now()) - createdAt;
  const { status } = await patch({ activeDeadlineSeconds: seconds(ageMs + leaseMs) });
  const failure = status.conditions?.find(({ type }) => type === 'Failed');
  if (!failure) return;
  // The deadline passed during an outage. What keeps the pods now is the time to live, which counts from the failure.
  const sinceMs = ageMs - (Date.parse(failure.lastTransitionTime) - Date.parse(status.startTime));
  await patch({ ttlSecondsAfterFinished: seconds(sinceMs + LAST_LEASES * leaseMs) });
}

// The next renewal is the retry.
const tryToRenew = (): void => void renew().catch(() => {});
tryToRenew();
setInterval(tryToRenew, leaseMs / RENEWALS_PER_LEASE);
process.stdin.resume().on('close', () => void api.remove('jobs', job, CLEAN_UP_MS).finally(() => process.exit()));
