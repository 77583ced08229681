import { randomBytes } from 'node:crypto';
import { BOOTSTRAP } from '../../deploy/call-in/bootstrap.js';
import type { ProcessId } from '#protocol/launch.js';
import type { Access } from './access.js';
import { Anchor, CLEAN_UP_MS } from './anchor.js';
import type { ApiError } from './api.js';
import { FLEET_LABEL, TICKET_FILE, podOf } from './pod-spec.js';
import type { PodSettings } from './pod-spec.js';

const AVOIDED_NODES = 16;

export interface MakerSettings extends Omit<PodSettings, 'fleet'> {
  node: string;
  ticket: string;
  leaseMs: number;
}

/** Creates and deletes a fleet's objects. Its methods reject with an `ApiError`. */
export class PodMaker {
  private readonly fleet = `imru-${randomBytes(4).toString('hex')}`;
  /** Selects its pods. */
  readonly label = `${FLEET_LABEL}=${this.fleet}`;
  private readonly settings: MakerSettings & PodSettings;
  /** The pods that may exist, counting those whose creation went unanswered. */
  private readonly names = new Set<string>();
  private anchor?: Anchor;
  private anchors = 0;
  private closed = false;
  private avoided: string[] = [];

  constructor(
    private readonly access: Access,
    settings: MakerSettings,
  ) {
    this.settings = { ...settings, fleet: this.fleet };
  }

  nameOf(id: ProcessId): string {
    return `${this.fleet}-${id}`;
  }

  async create(id: ProcessId): Promise<void> {
    const { name: secret, ownerReferences } = await this.liveAnchor();
    const command = [this.settings.node, '-e', BOOTSTRAP, String(id), TICKET_FILE];
    const { metadata, spec } = podOf(this.settings, { secret, command, avoided: this.avoided });
    const name = this.nameOf(id);
    try {
      await this.access.api.create('pods', { metadata: { ...metadata, name, ownerReferences }, spec });
    } catch (error) {
      // An earlier try got through, though its answer did not.
      if ((error as ApiError).reason !== 'AlreadyExists') throw error;
    } finally {
      this.names.add(name);
    }
  }

  async remove(id: ProcessId): Promise<void> {
    const name = this.nameOf(id);
    if (!this.names.has(name)) return;
    await this.access.api.remove('pods', name);
    this.names.delete(name);
  }

  /** Later pods prefer other nodes. */
  avoid(node: string): void {
    this.avoided = [...new Set([node, ...this.avoided])].slice(0, AVOIDED_NODES);
  }

  /** The pods would follow the anchor anyway, but only at the garbage collector's pace. */
  async close(): Promise<void> {
    this.closed = true;
    const pods = [...this.names].map((name) => this.access.api.remove('pods', name, CLEAN_UP_MS));
    await Promise.allSettled([...pods, this.anchor?.remove()]);
  }

  private async liveAnchor(): Promise<Anchor> {
    if (await this.anchor?.holds()) return this.anchor!;
    await this.anchor?.remove();
    this.anchor = undefined;
    // The last one may be slow to go, so each has a name of its own.
    const name = this.anchors++ === 0 ? this.fleet : `${this.fleet}-again${this.anchors}`;
    const { ticket, leaseMs } = this.settings;
    const anchor = (this.anchor = await Anchor.create(this.access, name, this.settings, ticket, leaseMs));
    // A slow server may answer after `close` has given up waiting, and the anchor would then be renewed for ever.
    if (this.closed) await anchor.remove();
    return anchor;
  }
}
