import { isRecord } from '#api/values.js';
import { EVALUATOR } from './template.js';
import type { Fields, Template } from './template.js';

/** Its value is the name that a fleet's objects share. */
export const FLEET_LABEL = 'imru/fleet';
export const TICKET_KEY = 'ticket';
const SECRET_FOLDER = '/run/imru';
export const TICKET_FILE = `${SECRET_FOLDER}/${TICKET_KEY}`;

/** The user `node` of the stock image, which itself starts as root. */
const NODE_USER = 1000;
/** What the agent needs, beside its evaluator. */
const AGENT_MB = 128;
/** By default, a pod stays bound to a dead node for five minutes. */
const DEAD_NODE_TOLERATIONS = ['not-ready', 'unreachable'].map((taint) => ({
  key: `node.kubernetes.io/${taint}`,
  operator: 'Exists',
  effect: 'NoExecute',
  tolerationSeconds: 5,
}));

/** What all the pods of a fleet have in common. */
export interface PodSettings {
  fleet: string;
  template: Template;
  image?: string;
  memoryMb?: number;
}

export interface PodRequest {
  secret: string;
  command: string[];
  /** Nodes that have fallen silent, which the scheduler may still think sound. */
  avoided?: Iterable<string>;
}

export function labelsOf(fleet: string): Fields {
  return { 'app.kubernetes.io/managed-by': 'imru', [FLEET_LABEL]: fleet };
}

/** An evaluator's pod, without its name. Unless the template says otherwise, it meets the `restricted` profile. */
export function podOf(settings: PodSettings, request: PodRequest): { metadata: Fields; spec: Fields } {
  const { metadata, spec, sidecars } = settings.template;
  const elsewhere = [...(request.avoided ?? [])].map((node) => ({
    key: 'metadata.name',
    operator: 'NotIn',
    values: [node],
  }));
  const preferences = [
    // In a cluster of several architectures, evaluators must agree on one.
    {
      matchExpressions: [{ key: 'kubernetes.io/arch', operator: 'In', values: [process.arch.replace('x64', 'amd64')] }],
    },
    ...(elsewhere.length > 0 ? [{ matchFields: elsewhere }] : []),
  ].map((preference) => ({ weight: 100, preference }));
  const usual = {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    // Node would otherwise be process 1, which reaps no orphans, and ignores its own SIGKILL and an unhandled SIGTERM.
    shareProcessNamespace: true,
    terminationGracePeriodSeconds: 5,
    securityContext: { runAsNonRoot: true, runAsUser: NODE_USER, seccompProfile: { type: 'RuntimeDefault' } },
    tolerations: DEAD_NODE_TOLERATIONS,
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferences } },
    volumes: [
      { name: 'imru-ticket', secret: { secretName: request.secret } },
      { name: 'imru-scratch', emptyDir: {} },
    ],
  };
  const containers = [containerOf(settings, request.command), ...sidecars];
  return {
    metadata: overlay(metadata, { labels: labelsOf(settings.fleet) }),
    // imru replaces an evaluator by itself, as a new launch.
    spec: { ...overlay(usual, spec), restartPolicy: 'Never', containers },
  };
}

function containerOf({ template, image, memoryMb }: PodSettings, command: string[]): Fields {
  const { requests, limits } = (template.evaluator.resources ?? {}) as Record<string, Fields | undefined>;
  // A default request of imru's could exceed the template's limit, or the other way round.
  const stated = { ...requests, ...limits };
  const usual = {
    image: `node:${process.versions.node}-slim`,
    env: [{ name: 'XDG_CACHE_HOME', value: '/tmp' }],
    resources: {
      requests: 'cpu' in stated ? {} : { cpu: '1' },
      limits: 'memory' in stated || memoryMb === undefined ? {} : { memory: `${memoryMb + AGENT_MB}Mi` },
    },
    // The working directory cannot be written, so output to a relative path fails, and does not vanish with the pod.
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [
      { name: 'imru-ticket', mountPath: SECRET_FOLDER, readOnly: true },
      { name: 'imru-scratch', mountPath: '/tmp' },
    ],
    // The pod's status then holds the last words of an agent that never reached the driver.
    terminationMessagePolicy: 'FallbackToLogsOnError',
  };
  return { ...overlay(usual, template.evaluator), ...(image && { image }), name: EVALUATOR, command, args: undefined };
}

/** Mappings merge, and `null` removes a field. Lists are joined, and an item takes the place of its namesake. */
function overlay(base: Fields, top: Fields): Fields {
  const merged = { ...base };
  const nameOf = (item: unknown): unknown => (isRecord(item) ? (item.mountPath ?? item.name ?? item) : item);
  for (const [field, value] of Object.entries(top)) {
    const under = merged[field];
    if (value === null) delete merged[field];
    else if (isRecord(under) && isRecord(value)) merged[field] = overlay(under, value);
    else if (Array.isArray(under) && Array.isArray(value)) {
      const names = new Set(value.map(nameOf));
      merged[field] = [...(under as unknown[]).filter((item) => !names.has(nameOf(item))), ...(value as unknown[])];
    } else merged[field] = value;
  }
  return merged;
}
