import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { startContainer } from './container.js';

const pathOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

/** Stands in for the kubelets of all nodes, in one namespace: it runs the pods that are bound, and reports on them. */
export class Kubelet {
  /** What it has taken on, by the pod's name: `{ pod, host, main, oom, ended }`. */
  pods = new Map();
  /** Called with each pod's host. */
  onStart = () => {};
  #lostNodes = new Set();
  #closing = new AbortController();
  #work = [];

  constructor(plane, network, namespace) {
    this.plane = plane;
    this.network = network;
    this.#track(this.#watch(`/api/v1/namespaces/${namespace}/pods`));
  }

  /** As the kernel does under cgroup v2. Under v1 it kills the largest process alone, whose id is then given. */
  async killForMemory(name, pid) {
    const entry = this.pods.get(name);
    entry.oom = true;
    await (pid ? entry.host.run(['kill', '-KILL', String(pid)]) : this.#halt(entry));
  }

  /** Its pods vanish without a word, and nothing more is reported of them, or of those that are bound to it later. */
  async powerOff(node) {
    this.#lostNodes.add(node);
    const there = [...this.pods.values()].filter(({ pod }) => pod.spec.nodeName === node);
    const hosts = there.map(({ host }) => host).filter((host) => this.network.hosts.includes(host));
    await Promise.all(hosts.map((host) => this.network.powerOff(host)));
  }

  async close() {
    this.#closing.abort();
    await Promise.all([...this.pods.values()].map((entry) => this.#halt(entry)));
    await Promise.all(this.#work);
  }

  #track(work) {
    this.#work.push(work.catch((error) => this.#closing.signal.aborted || Promise.reject(error)));
  }

  async #watch(path) {
    const { resourceVersion } = (await this.plane.call('GET', path)).metadata;
    const query = `?watch=1&resourceVersion=${resourceVersion}`;
    const input = await this.plane.send('GET', path + query, undefined, this.#closing.signal);
    for await (const line of createInterface({ input })) {
      const { type, object: pod } = JSON.parse(line);
      if (!pod.spec.nodeName || this.#lostNodes.has(pod.spec.nodeName)) continue;
      if (!this.pods.has(pod.metadata.name)) {
        const entry = { pod };
        this.pods.set(pod.metadata.name, entry);
        this.#track((entry.started = this.#start(entry)));
      }
      const entry = this.pods.get(pod.metadata.name);
      if (!entry.deleted && (type === 'DELETED' || pod.metadata.deletionTimestamp)) {
        this.#track((entry.deleted = this.#delete(entry, pod.metadata.deletionGracePeriodSeconds ?? 0)));
      }
    }
  }

  async #start(entry) {
    const { pod } = entry;
    const [{ image }] = pod.spec.containers;
    if (!image.startsWith('node:')) {
      const message = `failed to pull and unpack image "${image}": not found`;
      return this.#report(pod, 'Pending', { waiting: { reason: 'ErrImagePull', message } });
    }
    Object.assign(entry, await startContainer(this.plane, this.network, pod));
    if (this.#closing.signal.aborted) return this.#halt(entry);
    this.onStart(entry.host);
    await this.#report(pod, 'Running', { running: {} });
    this.#track((entry.ended = this.#reap(entry)));
  }

  async #reap(entry) {
    const { child, ended } = entry.main;
    // The pipes stay open until the processes that it left have gone with the host.
    if (child.exitCode === null && child.signalCode === null) await new Promise((exit) => child.once('exit', exit));
    await this.#halt(entry);
    const { code, stdout, stderr } = await ended;
    const exitCode = code ?? 137;
    const reason = entry.oom ? 'OOMKilled' : exitCode === 0 ? 'Completed' : 'Error';
    const logged = exitCode !== 0 && entry.pod.spec.containers[0].terminationMessagePolicy === 'FallbackToLogsOnError';
    const terminated = { exitCode, reason, message: logged ? (stdout + stderr).slice(-2048) : undefined };
    await this.#report(entry.pod, exitCode === 0 ? 'Succeeded' : 'Failed', { terminated });
  }

  async #delete(entry, graceSeconds) {
    await entry.started;
    try {
      entry.main.signal('SIGTERM');
    } catch {
      // It has ended, or never began.
    }
    await Promise.race([entry.ended, sleep(1000 * graceSeconds, undefined, { ref: false })]);
    await this.#halt(entry);
    await entry.ended;
    await this.plane.call('DELETE', `${pathOf(entry.pod)}?gracePeriodSeconds=0`);
  }

  async #halt({ host }) {
    this.network.hosts = this.network.hosts.filter((other) => other !== host);
    await host?.halt();
  }

  async #report(pod, phase, state) {
    if (this.#lostNodes.has(pod.spec.nodeName) || this.#closing.signal.aborted) return;
    const [{ name, image }] = pod.spec.containers;
    const containerStatuses = [{ name, image, imageID: '', ready: phase === 'Running', restartCount: 0, state }];
    await this.plane.call('PATCH', `${pathOf(pod)}/status`, { status: { phase, containerStatuses } });
  }
}
