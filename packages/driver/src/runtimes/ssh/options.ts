import type { RemoteOptions } from '../../deploy/remote-options.js';
import type { Placement } from '../placement.js';
import type { SshHost } from './hosts.js';

/** The hosts of `ssh`, and how to reach them. */
export interface SshOptions extends RemoteOptions {
  hosts: readonly (string | SshHost)[];
  /** A file in place of `~/.ssh/config`. */
  sshConfig?: string;
  placement?: Placement;
}
