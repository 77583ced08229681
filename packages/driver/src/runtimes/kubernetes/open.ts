import { isDeepStrictEqual } from 'node:util';
import { checkCallIn } from '../../deploy/call-in/checks.js';
import { openCallIn } from '../../deploy/call-in/cluster.js';
import type { CallInCluster } from '../../deploy/call-in/cluster.js';
import { HostProblem, failedCheck } from '../../deploy/problems.js';
import type { Check, RuntimeContext } from '../runtime.js';
import { openAccess } from './access.js';
import type { Access } from './access.js';
import type { KubernetesOptions } from './options.js';
import { PodMaker } from './pod-maker.js';
import { Pods } from './pods.js';
import { readTemplate } from './template.js';

/** A lease lasts as many heartbeat time-outs as evaluators wait for a silent driver. */
const LEASE_TIMEOUTS = 3;
const SHORTEST_LEASE_MS = 15_000;

export async function openKubernetes(options: KubernetesOptions, context: RuntimeContext): Promise<CallInCluster> {
  return openPods(await openAccess(options.namespace, context.signal), options, context);
}

/** The cluster takes `access` over, and closes it. */
async function openPods(
  access: Access,
  options: KubernetesOptions,
  context: RuntimeContext,
  onObstacle = (obstacle: HostProblem): void => context.warn(obstacle.message),
): Promise<CallInCluster> {
  try {
    const settings = {
      template: readTemplate(options.podTemplate),
      image: options.image,
      node: options.remoteNode ?? 'node',
      memoryMb: context.memoryMb,
      leaseMs: Math.max(SHORTEST_LEASE_MS, LEASE_TIMEOUTS * context.heartbeatTimeoutMs),
    };
    return await openCallIn(options, context, (reports) => {
      const maker = new PodMaker(access, { ...settings, ticket: reports.ticket });
      return new Pods(access, maker, { ...reports, onObstacle });
    });
  } catch (error) {
    await access.close();
    throw error;
  }
}

/** Starts two pods, the fewest that a run has, since they must reach each other as well as the driver. */
export async function checkKubernetes(options: KubernetesOptions, context: RuntimeContext): Promise<Check[]> {
  let access: Access;
  try {
    access = await openAccess(options.namespace, context.signal);
  } catch (error) {
    if (error instanceof HostProblem) return [failedCheck(error)];
    throw error;
  }
  const host = 'kubernetes';
  const detail = `${access.identity} has every permission in the namespace "${access.api.endpoint.namespace}"`;
  const obstacles: HostProblem[] = [];
  const onObstacle = (obstacle: HostProblem): void => {
    obstacles.push(obstacle);
    context.warn(`${obstacle.problem}; doctor waits for up to a minute`);
  };
  const fix = '`kubectl get events` says why';
  const survey = { host, unit: 'pod', count: 2, endedFix: fix, lateFix: fix };
  const checks = await checkCallIn((own) => openPods(access, options, own, onObstacle), context, survey);
  const explained = checks.map((check) => (check.fix === fix && obstacles[0] ? failedCheck(obstacles[0]) : check));
  const distinct = explained.filter(
    (check, i) => explained.findIndex((other) => isDeepStrictEqual(other, check)) === i,
  );
  return [{ host, check: 'login', ok: true, detail }, ...distinct];
}
