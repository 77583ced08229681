import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { CHECKOUT, until } from '../host.js';
import { ControlPlane } from './control-plane.js';
import { Kubelet } from './kubelet.js';

const KUBECONFIG = '/root/kubeconfig';
const NODES = ['node1', 'node2'];

/** It takes long to start, so the tests of one process take turns with it. */
let sharedPlane;
let namespaces = 0;

/** The objects of the manifest in the docs, by their kinds. */
export function documentedManifest() {
  const page = readFileSync(join(CHECKOUT, 'docs/kubernetes.md'), 'utf8');
  const [, manifest] = /```yaml\n(apiVersion: v1\nkind: ServiceAccount[^`]*)/.exec(page);
  return Object.fromEntries(parseAllDocuments(manifest).map((each) => [each.get('kind'), each.toJS()]));
}

/**
 * Two nodes, and a new namespace that enforces the `restricted` profile. The driver's host gets `kubectl`, and a
 * context for that namespace which has the rights of the documented Role and no others.
 */
export async function startKubernetes(driver, network) {
  const plane = await (sharedPlane ??= ControlPlane.start());
  await plane.host.sh('ip link delete eth0 || true');
  await network.plug(plane.host, plane.address);

  const namespace = `test${++namespaces}`;
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await plane.call('POST', '/api/v1/namespaces', { metadata: { name: namespace, labels } });
  const pathOf = (apiVersion, kinds) =>
    `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/namespaces/${namespace}/${kinds}`;
  const create = (object) =>
    plane.call('POST', pathOf(object.apiVersion, `${object.kind.toLowerCase()}s?fieldValidation=Strict`), object);
  const list = async (kinds) => (await plane.call('GET', pathOf(kinds === 'jobs' ? 'batch/v1' : 'v1', kinds))).items;
  const { ServiceAccount, Role, RoleBinding } = documentedManifest();
  await Promise.all([ServiceAccount, Role, RoleBinding].map(create));

  const kubelet = new Kubelet(plane, network, namespace);
  await Promise.all(NODES.map((name) => addNode(plane, name)));
  await until('the default service account', () => plane.call('GET', pathOf('v1', 'serviceaccounts/default')));
  const token = await plane.tokenOf(namespace, ServiceAccount.metadata.name);
  driver.write(KUBECONFIG, plane.kubeconfig({ namespace, token }));
  Object.assign(driver.env, { KUBECONFIG, PATH: `${driver.env.PATH}:${plane.programs}` });

  return {
    plane,
    kubelet,
    namespace,
    pathOf,
    create,
    list,
    /** The names of the namespace's pods, Secrets and Jobs. */
    async objects() {
      const named = async (kinds) => (await list(kinds)).map(({ metadata }) => `${kinds}/${metadata.name}`);
      return (await Promise.all(['pods', 'secrets', 'jobs'].map(named))).flat();
    },
    /** What Kubernetes does after most of a minute without a node's heartbeat. */
    markLost: (name) => setReady(plane, name, 'Unknown'),
    async close() {
      await kubelet.close();
      await plane.call('DELETE', pathOf('batch/v1', 'jobs'));
      await plane.call('DELETE', `${pathOf('v1', 'pods')}?gracePeriodSeconds=0`);
    },
  };
}

async function addNode(plane, name) {
  const path = `/api/v1/nodes/${name}`;
  const capacity = { cpu: '8', memory: '16Gi', pods: '20' };
  const metadata = { name, labels: { 'kubernetes.io/hostname': name } };
  if (!(await plane.call('GET', path))) await plane.call('POST', '/api/v1/nodes', { metadata, status: { capacity } });
  await plane.call('PATCH', path, { spec: { unschedulable: false } });
  await setReady(plane, name, 'True');
  await until(`${name} to be ready`, async () => !(await plane.call('GET', path)).spec.taints);
}

function setReady(plane, name, status) {
  const conditions = [{ type: 'Ready', status, lastHeartbeatTime: new Date() }];
  return plane.call('PATCH', `/api/v1/nodes/${name}/status`, { status: { conditions } });
}
