import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, loggedEvents, scratch } from '../functional/harness.js';
import { WORK, cleanHash, holderOf, hostsOf, jobFile, testbed } from './harness.js';
import { GATE } from './jobs/drift.js';
import { CHECKOUT, documentedManifest, until } from './rig/index.js';

const failures = (checks) => checks.filter(({ ok }) => !ok);

function withTemplate(bed, text: string) {
  bed.driver.write(`${WORK}/pod.yaml`, text);
  return [...bed.flags, '--k8s-pod-template', 'pod.yaml'];
}

/** Lets the mappers that are left finish their round. Those of later pods are held again. */
function releaseSurvivors(bed, lost: string[]) {
  for (const host of bed.network.hosts) if (!lost.includes(host.name)) host.write(GATE, '');
}

async function setQuota({ k8s }, hard) {
  const path = k8s.pathOf('v1', 'resourcequotas/team');
  await k8s.plane.call('DELETE', path);
  await k8s.create({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'team' }, spec: { hard } });
  await until('the quota to count', async () => (await k8s.plane.call('GET', path)).status.used);
}

test('an eviction costs no retry, and a run outlives its helper processes and all of its objects', async () => {
  const bed = await testbed('kubernetes');
  const { plane, pathOf, list } = bed.k8s;
  // The second loss comes with no progress since the first, so it counts.
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--max-retries', '1']);
  const { host: name } = holderOf(await run.held(), 0);
  const [secret] = await list('secrets');
  const { key } = JSON.parse(atob(secret.data.ticket));
  const commands = bed.network.hosts.flatMap((host) => host.processes());
  expect(JSON.stringify([await list('pods'), await list('jobs'), commands])).not.toContain(key);

  releaseSurvivors(bed, [name]);
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } };
  await plane.call('POST', pathOf('v1', `pods/${name}/eviction`), eviction);
  await run.waitFor('a second attempt', () => run.events('attempt').length > 1);
  expect(run.events('failure')[0].message).toMatch(/evicted from node\d \(EvictionByEvictionAPI/);

  const helpers = bed.driver.processes().filter(({ command }) => /kubectl proxy|renewer\.js/.test(command));
  // Of the shell and its subshell, the second is left to start kubectl again.
  const [shell, , ...others] = helpers.sort((a, b) => a.pid - b.pid).map(({ pid }) => String(pid));
  expect(others).toHaveLength(2);
  await bed.driver.run(['kill', '-KILL', shell, ...others]);
  const deadline = async () => (await list('jobs'))[0].spec.activeDeadlineSeconds;
  const last = await deadline();
  await run.waitFor('a renewal', async () => (await deadline()) > last);
  await plane.call('DELETE', `${pathOf('batch/v1', 'jobs')}?propagationPolicy=Background`);
  await run.waitFor('a new Secret', async () =>
    (await list('secrets')).some((it) => it.metadata.name !== secret.metadata.name),
  );
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(await bed.k8s.objects()).toEqual([]);
  await bed.expectNothingLeft();
});

test('the pods outlive an outage of the control plane that is longer than their lease', async () => {
  const bed = await testbed('kubernetes');
  const { plane, list } = bed.k8s;
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--heartbeat-timeout-ms', '5000']);
  await run.held();
  const objects = await bed.k8s.objects();
  const job = async () => (await list('jobs'))[0];
  const { pid } = bed.driver.processes().find(({ command }) => command.includes('renewer.js'));
  await bed.driver.sh(`kill -STOP ${pid}`);
  // The controllers come back first, to a deadline that has long passed.
  const patch = { spec: { activeDeadlineSeconds: 1 } };
  const path = bed.k8s.pathOf('batch/v1', `jobs/${(await job()).metadata.name}`);
  await run.waitFor('the lapse', async () =>
    (await plane.call('PATCH', path, patch)).status.conditions?.some(({ type }) => type === 'Failed'),
  );
  await bed.driver.sh(`kill -CONT ${pid}`);
  const timeToLive = async () => (await job()).spec.ttlSecondsAfterFinished;
  await run.waitFor('the rescue', async () => (await timeToLive()) >= 300);
  const rescued = await timeToLive();
  await run.waitFor('a renewal', async () => (await timeToLive()) > rescued);
  expect(await bed.k8s.objects()).toEqual(objects);
  bed.openGate();
  expect(await run.exits(0)).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 0 } });
  await bed.expectNothingLeft();
});

test('the pods of a lost node are replaced elsewhere, and so is one that is bound to it too late', async () => {
  const bed = await testbed('kubernetes');
  const { kubelet, list, plane } = bed.k8s;
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--heartbeat-timeout-ms', '3000']);
  const nodeOf = (name) => kubelet.pods.get(name).pod.spec.nodeName;
  const { host } = holderOf(await run.held(), 0);
  const lost = nodeOf(host);
  const cordon = (unschedulable) =>
    plane.call('PATCH', `/api/v1/nodes/${lost === 'node1' ? 'node2' : 'node1'}`, { spec: { unschedulable } });
  await cordon(true);
  await kubelet.powerOff(lost);
  bed.openGate();
  const isStuck = ({ metadata, spec }) => spec.nodeName === lost && !kubelet.pods.has(metadata.name);
  const stuck = await run.waitFor('a pod on the dead node', async () => (await list('pods')).find(isStuck));
  expect(JSON.stringify(stuck.spec.affinity)).toContain(`"operator":"NotIn","values":["${lost}"]`);
  await cordon(false);
  await bed.k8s.markLost(lost);
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(hostsOf(run.events('attempt').at(-1).placement).map(nodeOf)).not.toContain(lost);
  await bed.expectNothingLeft();
});

test('OOMKilled is named, with the limit, whether the kernel kills the evaluator or the whole container', async () => {
  const bed = await testbed('kubernetes');
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--memory-mb', '512', '--max-retries', '1']);
  const { host, pid } = holderOf(await run.held(), 0);
  releaseSurvivors(bed, [host]);
  await bed.k8s.kubelet.killForMemory(host, pid);
  const { placement } = await run.waitFor('a second attempt', () => run.events('attempt')[1]);
  await bed.k8s.kubelet.killForMemory(holderOf(placement, 0).host);
  const { error } = await run.exits(1);
  expect(error.message).toMatch(/OOMKilled on imru-.*raise the memory limit of 640Mi with --memory-mb/);
  expect(error.causes.filter((cause) => cause.includes('OOMKilled'))).toHaveLength(2);
  await bed.expectNothingLeft();
});

test('what can never start fails the run, with the fix', async () => {
  const bed = await testbed('kubernetes');
  const fails = async (flags: string[], message: RegExp, options = {}) => {
    const { error } = await bed.drift({}, flags, options).exits(1);
    expect(error).toMatchObject({ code: 'LAUNCH_FAILED', message: expect.stringMatching(message) });
    await bed.expectNothingLeft();
  };
  await fails([...bed.flags, '--k8s-image', 'nod:20'], /image nod:20 cannot be pulled .*not found.*--k8s-image/);
  await fails([...bed.flags, '--remote-node', '/no/node'], /Node was not found.*--k8s-image/);
  await fails(
    withTemplate(bed, 'spec: { nodeSelecter: { a: b } }'),
    /unknown field .*nodeSelecter.*--k8s-pod-template/,
  );
  await fails(withTemplate(bed, 'spec: { hostNetwork: true }'), /PodSecurity "restricted.*--k8s-pod-template/);
  await fails(bed.flags, /kubectl was not found; put kubectl on the PATH/, { under: ['env', 'PATH=/nowhere'] });
  await setQuota(bed, { 'limits.memory': '1Gi' });
  await fails(bed.flags, /must specify limits.memory.*--k8s-pod-template/);
  await fails([...bed.flags, '--memory-mb', '2000'], /exceeded quota: team.*raise the quota/);
  await fails([...bed.flags, '--memory-mb', '512'], /a run needs two pods.*limits.memory=640Mi.*raise the quota/);
  await fails([...bed.flags, '--k8s-namespace', 'default'], /no permission to create\/list\/watch\/delete pods.*Role/);
});

test('a quota and a lack of nodes give warnings, and the run does with the pods that it gets', async () => {
  const bed = await testbed('kubernetes');
  await setQuota(bed, { pods: '3' });
  const flags = withTemplate(bed, 'spec: { containers: [{ resources: { limits: { cpu: 5 } } }] }');
  const run = bed.drift({}, [...flags, '--evaluators', '3']);
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(run.output.stderr).toMatch(/waiting for a node \(Unschedulable: .*Insufficient cpu\); add nodes/);
  expect(run.output.stderr).toMatch(/exceeded quota: team, requested: pods=1.*raise the quota/);
  await bed.expectNothingLeft();
});

test('doctor says whether pods reach the driver, and what else is wrong', async () => {
  const bed = await testbed('kubernetes');
  const doctor = (code: number, options = {}) => bed.start(['doctor', '--kubernetes'], options).exits(code);
  const ofPod = ['submit', 'node', 'addon', 'to driver', 'peers'];
  expect((await doctor(0)).map(({ check }) => check)).toEqual(['login', ...ofPod, ...ofPod]);

  await bed.network.filter(bed.driver, 'iifname eth0 ct state new reject with tcp reset');
  const walled = {
    check: 'to driver',
    detail: expect.stringContaining(bed.driver.address),
    fix: expect.stringContaining('NetworkPolicies'),
  };
  expect(failures(await doctor(1))).toMatchObject([walled, walled]);

  const withConfig = (config: string) => {
    bed.driver.write(`${WORK}/config`, config);
    return doctor(1, { env: { KUBECONFIG: `${WORK}/config` } });
  };
  const { plane } = bed.k8s;
  expect(await withConfig(plane.kubeconfig({ token: 'stale' }))).toMatchObject([
    { check: 'login', fix: expect.stringContaining('log in') },
  ]);
  expect(await withConfig(plane.kubeconfig({ address: '127.0.0.1' }))).toMatchObject([
    { detail: expect.stringContaining('refused') },
  ]);
  expect(await withConfig('')).toMatchObject([{ fix: expect.stringContaining('use-context') }]);
  await bed.expectNothingLeft();
});

test("a pipeline's sweep runs on one set of pods", async () => {
  const bed = await testbed('kubernetes');
  const sweep = {
    job: jobFile('drift.js'),
    objective: { metric: 'dims' },
    algorithm: 'grid',
    space: { dims: { values: [3, 1, 2] } },
  };
  bed.driver.write(`${WORK}/pipeline.json`, JSON.stringify({ steps: { tune: { sweep } } }));
  // As /root is in the stock image, the driver's folder is there, but closed to the pod's user.
  bed.k8s.kubelet.onStart = (host) => mkdirSync(host.path(WORK), { mode: 0o700 });
  const flags = withTemplate(bed, 'metadata: { labels: { team: ml } }');
  expect(await bed.start(['pipeline', 'pipeline.json', ...flags]).exits(0)).toMatchObject({ status: 'succeeded' });
  const labels = [...bed.k8s.kubelet.pods.values()].map(({ pod }) => pod.metadata.labels);
  expect(labels).toEqual(labels.map(() => ({ ...labels[0], team: 'ml' })));
  expect(labels.length).toBeGreaterThan(1);
  await bed.expectNothingLeft();
});

test("the documented Job resumes its run when the driver's whole pod is killed, and Kubernetes clears up", async () => {
  const bed = await testbed('kubernetes');
  const { plane, create, list, kubelet } = bed.k8s;
  const project = scratch();
  chmodSync(project, 0o777);
  mkdirSync(join(project, 'node_modules/.bin'), { recursive: true });
  symlinkSync(CHECKOUT, join(project, 'node_modules/imru'));
  symlinkSync(cli, join(project, 'node_modules/.bin/imru'));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'job.js'), readFileSync(jobFile('drift.js')));
  const storage = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const volume = { ...storage, capacity: { storage: '1Gi' }, hostPath: { path: project } };
  await plane.call('POST', '/api/v1/persistentvolumes', { metadata: { name: 'project' }, spec: volume });
  const claim = { ...storage, resources: { requests: volume.capacity } };
  await create({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'project' }, spec: claim });
  const { Job } = documentedManifest();
  const settings = ['--set=holdAt=3', '--evaluators=1', '--checkpoint-interval-ms=0', '--heartbeat-timeout-ms=5000'];
  Job.spec.template.spec.containers[0].command.push(...settings);
  await create(Job);

  const drivers = () => [...kubelet.pods.values()].filter(({ pod }) => pod.metadata.name.startsWith('nightly'));
  const said = () =>
    drivers()
      .map(({ main }) => main?.output.stderr)
      .join('\n');
  const events = (type: string) => loggedEvents(project, 'nightly').filter((event) => event.type === type);
  await until(said, () => said().includes('held') && events('checkpoint').length > 0);
  const first = (await bed.k8s.objects()).filter((name) => name.includes('/imru-'));
  expect(first).toHaveLength(4);
  await kubelet.killForMemory(drivers()[0].pod.metadata.name);
  bed.openGate();
  await until(said, async () => (await list('jobs')).some(({ status }) => status.succeeded));
  expect(drivers().at(-1).main.output.stderr).toContain((await cleanHash()).slice(0, 12));
  expect(events('attempt').at(-1).afterRound).toBeGreaterThan(0);
  await until(
    "the first driver's objects to go",
    async () => !(await bed.k8s.objects()).some((name) => name.includes('/imru-')),
  );
});
