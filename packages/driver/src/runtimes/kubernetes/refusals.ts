import { HostProblem } from '../../deploy/problems.js';
import type { ApiError } from './api.js';

export const PERMISSION_FIX =
  'have the Role in docs/kubernetes.md bound to it there, or name another namespace with --k8s-namespace';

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
