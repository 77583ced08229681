// The one list of runtimes for other hosts. Flags, option checks, selection and `imru doctor` follow from it. The command
// line reads it at every start, so each runtime imports what needs ZeroMQ only when it is opened.
import { REMOTE_FLAGS } from '../deploy/remote-options.js';
import type { RemoteOptions } from '../deploy/remote-options.js';
import type { Rule } from '../option-rules.js';
import { rulesOf } from './kind.js';
import type { Flag, RuntimeKind } from './kind.js';
import { KUBERNETES } from './kubernetes/kubernetes.js';
import type { KubernetesFlags } from './kubernetes/kubernetes.js';
import type { Runtime } from './runtime.js';
import { SLURM } from './slurm/slurm.js';
import type { SlurmFlags } from './slurm/slurm.js';
import { SSH } from './ssh/ssh.js';
import type { SshFlags } from './ssh/ssh.js';

/** Where evaluators run: `runtime`, or the same as the command line's flags. By default, on this machine. */
export interface RuntimeOptions extends RemoteOptions, SshFlags, SlurmFlags, KubernetesFlags {
  runtime?: Runtime;
}

type Kind = Omit<RuntimeKind<RuntimeOptions>, 'flags'> & { flags: Record<string, Flag> };

export const KINDS: readonly Kind[] = [SSH, SLURM, KUBERNETES];

/** In the order of the help. */
export const RUNTIME_FLAGS = Object.fromEntries(
  [...KINDS.map(({ flags }) => flags), REMOTE_FLAGS].flatMap((flags) => Object.entries(flags)),
) as Record<Exclude<keyof RuntimeOptions, 'runtime'>, Flag>;

export const RUNTIME_RULES: Record<keyof RuntimeOptions, Rule> = {
  runtime: ['a runtime, such as local()', (value) => typeof (value as Partial<Runtime> | null)?.open === 'function'],
  ...rulesOf(RUNTIME_FLAGS),
};
