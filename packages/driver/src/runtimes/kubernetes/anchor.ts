import { spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Access } from './access.js';
import type { ApiError, Endpoint } from './api.js';
import { TICKET_KEY, labelsOf, podOf } from './pod-spec.js';
import type { PodSettings } from './pod-spec.js';

const RENEWER = fileURLToPath(new URL('renewer.js', import.meta.url));
const RESTART_MS = 1000;
/** A driver that is ending waits no longer for a server that does not answer. The lease then does the work. */
export const CLEAN_UP_MS = 5000;

export interface Lease {
  endpoint: Endpoint;
  job: string;
  /** By this machine's clock. */
  createdAt: number;
  leaseMs: number;
}

export interface Job {
  metadata: { uid: string; deletionTimestamp?: string };
  status: { startTime: string; conditions?: { type: string; lastTransitionTime: string }[] };
}

/**
 * A Job that runs nothing, and owns a fleet's Secret and pods. A small process beside the driver keeps moving the Job's
 * deadline ahead, and deletes the Job if the driver dies. If both die, the Job fails, and a lease later Kubernetes
 * deletes it. A control plane that was down fails the Job only when it is back, which leaves that lease to save the pods.
 */
export class Anchor {
  /** For the metadata of what it owns. */
  readonly ownerReferences: object[];
  private renewer?: ChildProcess;
  private restart?: NodeJS.Timeout;

  /** The Secret, which holds the `ticket`, has the same name as the Job. */
  static async create(
    access: Access,
    name: string,
    settings: PodSettings,
    ticket: string,
    leaseMs: number,
  ): Promise<Anchor> {
    const { api } = access;
    const labels = labelsOf(settings.fleet);
    // A Job must describe a pod, and a cluster's policies judge that one as they will the evaluators'.
    const template = podOf(settings, { secret: name, command: ['node', '--version'] });
    const seconds = Math.ceil(leaseMs / 1000);
    const spec = { parallelism: 0, activeDeadlineSeconds: seconds, ttlSecondsAfterFinished: seconds, template };
    const lease = { endpoint: api.endpoint, job: name, createdAt: Date.now(), leaseMs };
    const job = await api.create<Job>('jobs', { metadata: { name, labels }, spec });
    const anchor = new Anchor(access, name, job.metadata.uid, lease);
    const metadata = { name, labels, ownerReferences: anchor.ownerReferences };
    try {
      await api.create('secrets', { metadata, immutable: true, stringData: { [TICKET_KEY]: ticket } });
    } catch (error) {
      await anchor.remove();
      throw error;
    }
    return anchor;
  }

  private constructor(
    private readonly access: Access,
    readonly name: string,
    uid: string,
    lease: Lease,
  ) {
    this.ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }];
    this.startRenewer(lease);
  }

  /** False once it has been deleted, as when the driver's machine was asleep. */
  async holds(): Promise<boolean> {
    const { api } = this.access;
    try {
      const { metadata } = await api.call<Job>('GET', api.pathOf('jobs', this.name));
      return !metadata.deletionTimestamp;
    } catch (error) {
      if ((error as ApiError).status === 404) return false;
      throw error;
    }
  }

  async remove(): Promise<void> {
    const { api } = this.access;
    await Promise.allSettled([
      api.remove('secrets', this.name, CLEAN_UP_MS),
      api.remove('jobs', this.name, CLEAN_UP_MS),
    ]);
    clearTimeout(this.restart);
    const { renewer } = this;
    this.renewer = undefined;
    if (renewer?.kill('SIGKILL')) await once(renewer, 'exit');
  }

  /** A process, since a thread would die with the driver, and a timer would stop while the driver is busy. */
  private startRenewer(lease: Lease): void {
    const { leash } = this.access;
    const renewer = spawn(process.execPath, [RENEWER, JSON.stringify(lease)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore', leash?.writable ? leash : 'ignore'],
    });
    this.renewer = renewer.on('error', () => {});
    renewer.on('close', () => {
      if (this.renewer === renewer) this.restart = setTimeout(() => this.startRenewer(lease), RESTART_MS);
    });
  }
}
