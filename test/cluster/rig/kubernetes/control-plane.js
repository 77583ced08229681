import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Host, until } from '../host.js';

const FILES = '/run/kubernetes';
const CONTROLLERS = [
  'garbagecollector,job,ttl-after-finished,resourcequota,serviceaccount',
  'nodelifecycle,taint-eviction-controller,persistentvolume-binder',
];

/** The real etcd, API server, scheduler and controllers, on a host of their own. */
export class ControlPlane {
  address = '10.77.255.1';
  port = 6443;
  #adminToken = randomUUID();

  static async start() {
    const programs = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, 'kube-apiserver')));
    if (!programs)
      throw new Error('These tests need kube-apiserver and its fellows on the PATH, as .ci/run puts them.');
    const plane = new ControlPlane(await Host.boot('control', [programs]), programs);
    await plane.#serve();
    return plane;
  }

  constructor(host, programs) {
    this.host = host;
    this.programs = programs;
    host.env.PATH += `:${programs}`;
  }

  get certificate() {
    return this.host.read(`${FILES}/apiserver.crt`);
  }

  kubeconfig({ token = this.#adminToken, address = this.address, namespace } = {}) {
    const trust = { 'certificate-authority-data': btoa(this.certificate), 'tls-server-name': this.address };
    return JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'rig',
      contexts: [{ name: 'rig', context: { cluster: 'rig', user: 'rig', namespace } }],
      clusters: [{ name: 'rig', cluster: { server: `https://${address}:${this.port}`, ...trust } }],
      users: [{ name: 'rig', user: { token } }],
    });
  }

  /** The response to an administrator's request. */
  async send(method, path, body, signal) {
    const headers = { 'content-type': `application/${method === 'PATCH' ? 'merge-patch+' : ''}json` };
    const sent = request({ socketPath: this.host.path(`${FILES}/socket`), method, path, headers, signal });
    if (body) sent.setHeader('content-length', Buffer.byteLength(JSON.stringify(body)));
    sent.on('error', () => {}).end(JSON.stringify(body));
    return (await once(sent, 'response'))[0];
  }

  /** Resolves to the answer, or to undefined if the object is not there. */
  async call(method, path, body) {
    const response = await this.send(method, path, body);
    const answer = await text(response);
    if (response.statusCode === 404) return undefined;
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return JSON.parse(answer);
  }

  async tokenOf(namespace, account) {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
    return (await this.call('POST', path, { spec: {} })).status.token;
  }

  async #serve() {
    const { host } = this;
    const key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' });
    host.write('/etc/hosts', '127.0.0.1 localhost\n');
    host.write(`${FILES}/key`, key);
    host.write(`${FILES}/tokens`, `${this.#adminToken},admin,admin,system:masters\n`);
    await host.serve(['etcd', `--data-dir=${FILES}/etcd`, '--election-timeout=500'], /serving insecure client/);
    const apiServer = [
      '--etcd-servers=http://127.0.0.1:2379',
      `--advertise-address=${this.address}`,
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.78.0.0/24',
      `--cert-dir=${FILES}`,
      `--token-auth-file=${FILES}/tokens`,
      '--authorization-mode=RBAC',
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      '--service-account-issuer=rig',
      `--service-account-key-file=${FILES}/key`,
      `--service-account-signing-key-file=${FILES}/key`,
    ];
    await host.serve(['kube-apiserver', ...apiServer], /Serving securely/);
    host.write(`${FILES}/config`, this.kubeconfig({ address: '127.0.0.1' }));
    const config = `--kubeconfig=${FILES}/config`;
    // The tests' process is outside every host's network, and reaches the API server through this socket.
    host.start(['kubectl', config, 'proxy', `--unix-socket=${FILES}/socket`]);
    await until('the API server', () =>
      this.send('GET', '/readyz').then(
        (response) => response.resume().statusCode === 200,
        () => false,
      ),
    );
    const alone = [config, '--leader-elect=false', '--secure-port=0'];
    // Nodes send no heartbeats: a test says when one is lost.
    const nodes = ['--node-monitor-grace-period=1h', '--node-monitor-period=500ms', '--node-eviction-rate=10'];
    const controllers = [...alone, ...nodes, `--controllers=${CONTROLLERS.join()}`];
    host.start(['kube-scheduler', ...alone]);
    await host.serve(['kube-controller-manager', ...controllers], /Proceeding to collect garbage/);
  }
}
