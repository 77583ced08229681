import { badOption } from '#api/errors.js';
import { isRecord } from '#api/values.js';
import { checkRemoteOptions } from '../../deploy/remote-options.js';
import { FLAG, TEXT, isText } from '../../option-rules.js';
import type { Rule } from '../../option-rules.js';
import type { RuntimeKind } from '../kind.js';
import type { Runtime } from '../runtime.js';
import type { KubernetesOptions } from './options.js';
import { readTemplate } from './template.js';

const TEMPLATE: Rule = ['a path or an object', (value) => isText(value) || isRecord(value)];

/** Evaluators on Kubernetes, each in a pod of its own. */
export function kubernetes(options: KubernetesOptions = {}): Runtime {
  return {
    name: 'kubernetes',
    validate() {
      checkRemoteOptions(options, { namespace: TEXT, image: TEXT, podTemplate: TEMPLATE });
      checkNames(options);
      readTemplate(options.podTemplate);
    },
    open: async (context) => (await import('./open.js')).openKubernetes(options, context),
    check: async (context) => (await import('./open.js')).checkKubernetes(options, context),
  };
}

function checkNames({ namespace, image }: KubernetesOptions): void {
  if (namespace !== undefined && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(namespace)) {
    throw badOption(`--k8s-namespace takes up to 63 lower-case letters, digits and hyphens, not "${namespace}"`);
  }
  if (image !== undefined && !/^\S+$/.test(image)) {
    throw badOption(`--k8s-image takes a name such as node:22-slim, not "${image}"`);
  }
}

export interface KubernetesFlags {
  kubernetes?: boolean;
  k8sNamespace?: string;
  k8sImage?: string;
  k8sPodTemplate?: string;
}

export const KUBERNETES: RuntimeKind<KubernetesFlags> = {
  factory: 'kubernetes()',
  chosenBy: ['kubernetes'],
  flags: {
    kubernetes: { rule: FLAG, help: 'run evaluators as pods: by the service account in a cluster, by kubectl outside' },
    k8sNamespace: { rule: TEXT, value: '<name>', help: "the pods' namespace (default: the current one)" },
    k8sImage: { rule: TEXT, value: '<image>', help: "their image (default: the stock image of this Node's version)" },
    k8sPodTemplate: { rule: TEXT, value: '<file>', path: true, help: "a Pod, in YAML or JSON, to lay over imru's own" },
  },
  create: ({ kubernetes: _, k8sNamespace, k8sImage, k8sPodTemplate, ...remote }) =>
    kubernetes({ ...remote, namespace: k8sNamespace, image: k8sImage, podTemplate: k8sPodTemplate }),
};
