// What a pod's status means for its evaluator.
import { OLDEST_NODE } from '#protocol/agent.js';
import type { Ending } from '../../deploy/call-in/launcher.js';
import { HostProblem, problemOfExit } from '../../deploy/problems.js';
import type { Stage } from '../../deploy/problems.js';
import { EVALUATOR } from './template.js';

interface Explained {
  reason?: string;
  message?: string;
}

interface ContainerStatus {
  name: string;
  image: string;
  state?: { waiting?: Explained; terminated?: Explained & { exitCode: number } };
}

/** The fields that imru reads. */
export interface Pod {
  metadata: { name: string; namespace: string; resourceVersion: string; deletionTimestamp?: string };
  spec: { nodeName?: string; containers: { name: string; resources?: { limits?: { memory?: string } } }[] };
  status: Explained & {
    phase?: string;
    conditions?: (Explained & { type: string; status: string })[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export const DELETED: Ending = {
  reason: 'pod deleted',
  withHost: true,
  reclaimed: true,
  advice: 'see `kubectl get events` for what ends the pods',
};

const IMAGE_FIX = `name an image that has Node ${OLDEST_NODE.join('.')} or later with --k8s-image`;
/** In place of the fixes that suit a machine. */
const FIXES: Partial<Record<Stage, string>> = {
  node: `${IMAGE_FIX}, or give its path there with --remote-node`,
  'to driver':
    'pods must reach the driver: run it in the cluster, as docs/kubernetes.md shows, or name a --driver-address ' +
    'and open a --port-range in firewalls and NetworkPolicies',
};

const PULL_FAILED = /^(ErrImagePull|ErrImageNeverPull|ImagePullBackOff|InvalidImageName)$/;
/** Many pods that start at once often meet a rate limit, and the kubelet tries again by itself. */
const THROTTLED = /QPS exceeded|toomanyrequests|429 Too Many/i;

const inBrackets = ({ reason, message }: Explained): string =>
  reason || message ? ` (${[reason, message?.trim()].filter(Boolean).join(': ')})` : '';

const conditionOf = (pod: Pod, type: string, status: string): Explained | undefined =>
  pod.status.conditions?.find((condition) => condition.type === type && condition.status === status);

/** How the evaluator's container ended, if it has. */
export function exitOf({ status }: Pod): NonNullable<ContainerStatus['state']>['terminated'] {
  return status.containerStatuses?.find(({ name }) => name === EVALUATOR)?.state?.terminated;
}

/** An end that Kubernetes itself has brought about. */
export function endingOf(pod: Pod): Ending | undefined {
  const { metadata, spec, status } = pod;
  if (exitOf(pod)?.reason === 'OOMKilled') {
    const limit = spec.containers.find(({ name }) => name === EVALUATOR)?.resources?.limits?.memory;
    const advice = limit
      ? `raise the memory limit of ${limit} with --memory-mb or in --k8s-pod-template, or use more --evaluators`
      : "reserve each pod's memory with --memory-mb, or use more --evaluators";
    return { reason: 'OOMKilled', advice };
  }
  // The kubelet fails a pod with a reason when it evicts or refuses it. An exit of the pod's own has none.
  const failure = status.phase === 'Failed' && status.reason ? status : undefined;
  const disruption = conditionOf(pod, 'DisruptionTarget', 'True');
  if (!failure && !metadata.deletionTimestamp && !(disruption && exitOf(pod))) return undefined;
  const cause = failure ?? disruption;
  if (!cause) return DELETED;
  return { ...DELETED, reason: `pod evicted from ${spec.nodeName}${inBrackets(cause)}` };
}

/** Worth remembering, as the back-off that follows a failed pull may not repeat its cause. */
export function isThrottled(pod: Pod): boolean {
  return blockedContainer(pod)?.passing ?? false;
}

/** Why a pod will never call in, if its status says so. */
export function failureToStart(pod: Pod, wasThrottled = false): Ending | HostProblem | undefined {
  const { name } = pod.metadata;
  const ending = endingOf(pod);
  if (ending) return ending.reclaimed ? ending : new HostProblem(name, 'submit', ending.reason, ending.advice!);
  const blocked = blockedContainer(pod);
  if (blocked && !blocked.passing && !(wasThrottled && blocked.problem.includes('ImagePullBackOff'))) return blocked;
  const exit = exitOf(pod);
  if (!exit) {
    return pod.status.phase === 'Failed'
      ? new HostProblem(name, 'submit', 'an init container failed', 'mend it in --k8s-pod-template')
      : undefined;
  }
  const lastWords = exit.message?.trim().split('\n').at(-1);
  // Where a shell exits with 127, containerd has a reason of its own.
  const noNode = exit.reason === 'StartError' && /not found|no such file/.test(exit.message ?? '');
  const known = problemOfExit(name, noNode ? 127 : exit.exitCode, lastWords);
  if (known) return new HostProblem(name, known.stage, known.problem, FIXES[known.stage] ?? known.fix);
  const reason = `its pod ended with exit code ${exit.exitCode}${inBrackets({ message: lastWords })}`;
  return { reason, withHost: true, advice: 'check --k8s-image and --k8s-pod-template' };
}

/** What a pod that has not started waits for, if its status says so. */
export function obstacleOf(pod: Pod): HostProblem | undefined {
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (!unscheduled) return blockedContainer(pod);
  // The rest is about pre-emption, and repeats the first part.
  const message = unscheduled.message?.split(/\.? (no new claims|preemption:)/)[0];
  const fix = 'add nodes, lower --evaluators, or mend the requests, selectors and tolerations with --k8s-pod-template';
  return new HostProblem(
    'kubernetes',
    'submit',
    `a pod is waiting for a node${inBrackets({ ...unscheduled, message })}`,
    fix,
    true,
  );
}

function blockedContainer({ status }: Pod): HostProblem | undefined {
  for (const { image, state } of [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]) {
    const { waiting = {} } = state ?? {};
    const { reason = '', message = '' } = waiting;
    if (PULL_FAILED.test(reason)) {
      const fix = 'name one that the nodes can pull with --k8s-image, or add imagePullSecrets in --k8s-pod-template';
      const problem = `the image ${image} cannot be pulled${inBrackets(waiting)}`;
      return new HostProblem('kubernetes', 'submit', problem, fix, THROTTLED.test(message));
    }
    if (/^(Create|Run)Container\w*Error$/.test(reason)) {
      const problem = `a container cannot start${inBrackets(waiting)}`;
      return new HostProblem('kubernetes', 'submit', problem, 'mend --k8s-pod-template or --k8s-image');
    }
  }
  return undefined;
}
