import { HostProblem } from '../../deploy/problems.js';
import type { ApiError } from './api.js';

export const PERMISSION_FIX =
  'have the Role in docs/kubernetes.md bound to it there, or name another namespace with --k8s-namespace';

const UNITS: Record<string, number> = {
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};

export interface Caller {
  /** Who imru is to the server, in words. */
  identity: string;
  /** What `kubectl` last complained of. */
  complaint?: () => string;
}

/** What the API server's refusal means to the user. One that is `passing` is worth another try. */
export function problemOfRefusal({ status, message }: ApiError, { identity, complaint }: Caller): HostProblem {
  const problem = (text: string, fix: string, passing = false): HostProblem =>
    new HostProblem('kubernetes', 'submit', text, fix, passing);
  if (status === undefined || status === 429 || status >= 500) {
    // When kubectl cannot pass a request on, it answers with a bare status, and logs the cause.
    const text = `the API server does not answer ${identity} (${message || complaint?.() || `status ${status}`})`;
    return new HostProblem('kubernetes', 'login', text, 'see that `kubectl get pods` works', true);
  }
  if (status === 401) {
    const text = `the API server does not accept the credentials of ${identity}`;
    return new HostProblem('kubernetes', 'login', text, 'log in again, so that `kubectl get pods` works', true);
  }
  // A conflict is a race for a quota's counter. The others pass once the controllers have seen a new namespace.
  if (status === 409 || /status unknown for quota|serviceaccount "default" not found/.test(message)) {
    return problem(message, "if this lasts, ask the cluster's administrator", true);
  }
  const quota = /exceeded quota: .*/.exec(message)?.[0];
  if (quota) {
    if (message.startsWith('pods ') && !hasRoomForTwo(quota)) {
      const fix = 'raise the quota, or ask for less with --memory-mb or --k8s-pod-template';
      return problem(`a run needs two pods, and the namespace can never hold them (${quota})`, fix);
    }
    // What does not fit while nothing is used never will.
    const inUse = /used: .*=[\d.]*[1-9].*, limited/.test(quota);
    const fix = 'raise the quota, or ask for less with --evaluators, --min-evaluators or --k8s-pod-template';
    return problem(`the namespace has no room (${quota})`, fix, inUse);
  }
  if (message.includes('failed quota')) {
    return problem(message, 'give the container these requests and limits in --k8s-pod-template');
  }
  if (status === 404 || message.includes('is being terminated')) {
    return problem(message, 'create the namespace, or name another with --k8s-namespace');
  }
  if (/cannot \w+ resource/.test(message)) return problem(message, PERMISSION_FIX);
  return problem(`imru's pod was refused (${message})`, 'mend that with --k8s-pod-template');
}

/** The server words it as `requested: cpu=1,memory=1Gi, used: …, limited: cpu=1500m,memory=4Gi`, in the same order. */
function hasRoomForTwo(quota: string): boolean {
  const amounts = (label: string): number[] =>
    [...(RegExp(`${label}: (\\S+)`).exec(quota)?.[1] ?? '').matchAll(/=([\d.]+)(\w*)/g)].map(
      ([, number, unit]) => Number(number) * (unit ? (UNITS[unit] ?? NaN) : 1),
    );
  const limits = amounts('limited');
  // Against an amount that is not understood, the comparison is false.
  return !amounts('requested').some((amount, i) => 2 * amount > (limits[i] ?? NaN));
}
