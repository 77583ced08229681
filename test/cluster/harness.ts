import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { cli, loggedEvents } from '../functional/harness.js';
import drift, { GATE } from './jobs/drift.js';
import { AS_USER, CHECKOUT, startCluster, startKubernetes, startSlurm, startSsh, until } from './rig/index.js';

export const jobFile = (name: string) => join(CHECKOUT, 'test/cluster/jobs', name);

export const WORK = '/root/work';
const RUNTIME_FLAGS = {
  local: ['--evaluators', '2'],
  ssh: ['--hosts', 'host1,host2,host3', '--evaluators', '3'],
  slurm: ['--slurm', '--evaluators', '2'],
  kubernetes: ['--kubernetes', '--evaluators', '2'],
};
/** The rig's own servers, and the listener alone of sshd. */
const SERVER = /^(sshd: .*\[listener\]|munged |slurmd |slurmctld |slurmdbd |mariadbd |.*slurmscriptd|tcpdump )/;

/** The hash of the drift job with no network and no failure. */
export async function cleanHash(params = {}) {
  return (await runInProcess(drift, { params })).resultHash;
}

/** A new cluster with the servers of one runtime, gone when the test ends. With no hosts, Slurm's node is the driver. */
export async function testbed(
  runtime: keyof typeof RUNTIME_FLAGS,
  { hosts = 3, sshd = [], cpus = 4, slurm = {}, asUser = false, sharedMemory = true, driverIsNode = hosts === 0 } = {},
) {
  const cluster = await startCluster({ hosts: runtime === 'local' || runtime === 'kubernetes' ? 0 : hosts });
  onTestFinished(() => cluster.close());
  const { driver, network } = cluster;
  if (runtime === 'ssh') await startSsh(driver, cluster.hosts, sshd);
  if (runtime === 'slurm')
    await startSlurm(driver, [...(driverIsNode ? [driver] : []), ...cluster.hosts], { cpus, ...slurm });
  const k8s = runtime === 'kubernetes' ? await startKubernetes(driver, network) : undefined;
  if (k8s) onTestFinished(() => k8s.close());
  driver.write(`${WORK}/.keep`, '');
  if (asUser) await driver.run(['chown', 'user', WORK]);
  const runtimeFlags = [...RUNTIME_FLAGS[runtime], ...(sharedMemory ? [] : ['--no-shared-memory'])];
  let runs = 0;

  function start(args: string[], { cwd = WORK, under = [], env = {} } = {}) {
    const runId = args[0] === 'resume' ? args[1] : `run${++runs}`;
    const named = ['run', 'train'].includes(args[0]) ? ['--run-id', runId] : [];
    const started = driver.start(
      [...(asUser ? AS_USER : []), ...under, process.execPath, cli, ...args, ...named, '--json'],
      { cwd, env },
    );
    const events = (type?: string) => {
      if (!existsSync(driver.path(`${cwd}/.imru/runs/${runId}/events.jsonl`))) return [];
      return loggedEvents(driver.path(cwd), runId).filter((event) => !type || event.type === type);
    };
    const waitFor = (what: string, ask) =>
      until(
        () => `${what}; the driver said: ${started.output.stderr}`,
        async () => {
          const ended = started.child.exitCode !== null;
          const answer = await ask();
          if (!answer && ended) throw new Error(`the run ended before ${what}: ${started.output.stderr}`);
          return answer;
        },
      );
    return {
      ...started,
      runId,
      events,
      waitFor,
      /** Resolves to the placement, once a mapper is held in its round. */
      async held() {
        await waitFor('a held mapper', () => started.output.stderr.includes('held'));
        return events('attempt').at(-1).placement;
      },
      /** Resolves to the report, if the command exits with `code`. */
      async exits(code: number) {
        const outcome = await started.ended;
        expect(outcome.code, outcome.stderr).toBe(code);
        return JSON.parse(outcome.stdout);
      },
    };
  }

  const strays = (allowed) =>
    network.hosts.flatMap((host) =>
      host
        .processes()
        .flatMap(({ command }) => (SERVER.test(command) || allowed?.test(command) ? [] : `${host.name}: ${command}`)),
    );
  const queue = async (format = '%i %j %T') =>
    (await driver.run(['squeue', '--noheader', `--format=${format}`])).split('\n').slice(0, -1);

  return {
    ...cluster,
    flags: runtimeFlags,
    start,
    queue,
    k8s,
    host: (name: string) => network.hosts.find((host) => host.name === name),
    /** Starts the drift job. */
    drift(params = {}, flags: string[] = runtimeFlags, options = {}) {
      const sets = Object.entries(params).flatMap(([name, value]) => ['--set', `${name}=${String(value)}`]);
      return start(['run', jobFile('drift.js'), ...sets, ...flags], options);
    },
    openGate() {
      for (const host of network.hosts) host.write(GATE, '');
      if (k8s) k8s.kubelet.onStart = (host) => host.write(GATE, '');
    },
    /** Waits until no host has a process but its servers, Slurm has no job, and Kubernetes no object. */
    async expectNothingLeft(allowed?: RegExp) {
      let left = [];
      const scheduled = runtime === 'slurm' ? queue : async () => (await k8s?.objects()) ?? [];
      await until(
        () => `these to end:\n${left.join('\n')}`,
        async () => (left = [...strays(allowed), ...(await scheduled())]).length === 0,
        30_000,
      );
    },
  };
}

export const hostsOf = (placement) => [...new Set<string>(placement.map(({ host }) => host))].sort();
export const holderOf = (placement, task) => placement.find(({ tasks }) => tasks.includes(task));
