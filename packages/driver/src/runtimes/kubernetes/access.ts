import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { unlessCancelled } from '../../cancel.js';
import { HostProblem } from '../../deploy/problems.js';
import { Api, ApiError, GROUPS } from './api.js';
import { currentContext, startProxy } from './kubectl.js';
import { PERMISSION_FIX, problemOfRefusal } from './refusals.js';
import type { Caller } from './refusals.js';

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';

/** All that imru does in a namespace. The Role in docs/kubernetes.md grants this and no more. */
export const PERMISSIONS: Record<keyof typeof GROUPS, string[]> = {
  pods: ['create', 'list', 'watch', 'delete'],
  secrets: ['create', 'delete'],
  jobs: ['create', 'get', 'patch', 'delete'],
};

/** An open way to the API server. */
export interface Access extends Caller {
  api: Api;
  /** While another process holds this pipe, the way stays open after the driver's death. */
  leash?: Writable;
  close(): Promise<void>;
}

/** Resolves once the server has said that it grants all that a run needs. */
export async function openAccess(namespace: string | undefined, signal: AbortSignal): Promise<Access> {
  const access = asServiceAccount(namespace) ?? (await throughKubectl(namespace));
  try {
    await unlessCancelled(checkPermissions(access), signal);
    return access;
  } catch (error) {
    await access.close();
    throw error instanceof ApiError ? problemOfRefusal(error, access) : error;
  }
}

/** A KUBECONFIG says that the user means its context, even from inside a pod. */
function asServiceAccount(given: string | undefined): Access | undefined {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (KUBECONFIG || !host || !existsSync(join(ACCOUNT_FOLDER, 'token'))) return undefined;
  const namespace = given ?? readFileSync(join(ACCOUNT_FOLDER, 'namespace'), 'utf8').trim();
  const api = new Api({ namespace, host, port, accountFolder: ACCOUNT_FOLDER });
  return { api, identity: "this pod's service account", close: () => Promise.resolve() };
}

async function throughKubectl(given: string | undefined): Promise<Access> {
  const context = await currentContext();
  const { socketPath, ...proxy } = await startProxy(context.name);
  const api = new Api({ namespace: given ?? context.namespace, socketPath });
  return { ...proxy, api, identity: `kubectl's context "${context.name}"` };
}

/** Asked beforehand, since a lack of `delete` would otherwise show only when it is too late. */
async function checkPermissions({ api, identity }: Access): Promise<void> {
  const { namespace } = api.endpoint;
  const lacking: string[] = [];
  // One at a time: the server hangs up on bad credentials, and a request that was waiting would not learn why.
  for (const resource of Object.keys(GROUPS) as (keyof typeof GROUPS)[]) {
    const denied: string[] = [];
    for (const verb of PERMISSIONS[resource]) {
      const spec = { resourceAttributes: { namespace, group: GROUPS[resource], resource, verb } };
      const { status } = await api.call<{ status: { allowed: boolean } }>('POST', REVIEWS, { spec });
      if (!status.allowed) denied.push(verb);
    }
    if (denied.length > 0) lacking.push(`${denied.join('/')} ${resource}`);
  }
  if (lacking.length === 0) return;
  const problem = `${identity} has no permission to ${lacking.join(', ')} in the namespace "${namespace}"`;
  throw new HostProblem('kubernetes', 'submit', problem, PERMISSION_FIX);
}
