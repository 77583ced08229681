import './refuse-bun.js';

export { JobFailedError } from '#api/errors.js';
export type { Report } from '#api/report.js';
export type { RunEvent } from '#store/events.js';
export { openFleet } from './fleet.js';
export type { Fleet } from './fleet.js';
export type { FleetOptions, ResumeOptions, RunOptions } from './options.js';
export { resume } from './resume.js';
export { run } from './run.js';
export { local } from './runtimes/local.js';
export type { Runtime } from './runtimes/runtime.js';
export type { HostLoad, Placement } from './runtimes/placement.js';
export { slurm } from './runtimes/slurm/slurm.js';
export type { SlurmOptions } from './runtimes/slurm/options.js';
export { ssh } from './runtimes/ssh/ssh.js';
export type { SshOptions } from './runtimes/ssh/options.js';
