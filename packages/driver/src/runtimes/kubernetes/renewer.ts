// The process that holds an anchor's lease for as long as its standard input, a pipe from the driver, stays open.
import { CLEAN_UP_MS } from './anchor.js';
import type { Lease } from './anchor.js';
import { Api } from './api.js';

const RENEWALS_PER_LEASE = 6;

const { endpoint, job, createdAt, leaseMs } = JSON.parse(process.argv[2]!) as Lease;
const api = new Api(endpoint);

function renew(): void {
  // The deadline counts from the Job's start. The wall clock may be set back, and the other one stops during sleep.
  const ageMs = Math.max(Date.now(), performance.timeOrigin + performance.now()) - createdAt;
  const spec = { activeDeadlineSeconds: Math.ceil((ageMs + leaseMs) / 1000) };
  // The next renewal is the retry.
  api.call('PATCH', api.pathOf('jobs', job), { spec }).catch(() => {});
}

renew();
setInterval(renew, leaseMs / RENEWALS_PER_LEASE);
process.stdin.resume().on('close', () => void api.remove('jobs', job, CLEAN_UP_MS).finally(() => process.exit()));
