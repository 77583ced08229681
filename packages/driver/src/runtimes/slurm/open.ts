import { openNetwork } from '../../deploy/network-options.js';
import { openSecuredRouter } from '../../deploy/secured-router.js';
import type { Check, RuntimeContext } from '../runtime.js';
import { checkOneJob } from './checks.js';
import { SlurmCluster } from './cluster.js';
import type { SlurmOptions } from './options.js';

export async function openSlurm(options: SlurmOptions, context: RuntimeContext): Promise<SlurmCluster> {
  const boot = await openNetwork(options, context);
  return new SlurmCluster(options, context, boot, await openSecuredRouter(boot.network));
}

export function checkSlurm(options: SlurmOptions, context: RuntimeContext): Promise<Check[]> {
  return checkOneJob((own) => openSlurm(options, own), context);
}
