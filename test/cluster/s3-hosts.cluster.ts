import { readFileSync, realpathSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { gbt } from '#ml';
import { AWS_GUARD } from '../aws-guard.js';
import { project } from '../functional/harness.js';
import { WORK, holderOf, jobFile, testbed } from './harness.js';
import { CHECKOUT, until } from './rig/index.js';
import { KEYS, MINIO_ENV } from './rig/minio.js';
import { filesWith, wide } from './s3-harness.js';

const SECRET = KEYS.AWS_SECRET_ACCESS_KEY;

/** A host with MinIO and the bucket s3://data, which `env` leads to. */
async function addStore({ driver, network }) {
  const program = realpathSync(execFileSync('which', ['minio'], { encoding: 'utf8' }).trim());
  const store = await network.add('store', [dirname(program)]);
  store.start([program, 'server', '/tmp/data', '--address', `${store.address}:9000`], { env: MINIO_ENV });
  const env = { ...AWS_GUARD, ...KEYS, AWS_ENDPOINT_URL: `http://${store.address}:9000` };
  const put = (path: string, input: string | Uint8Array = '') => {
    const script = `const [{ send }, { buffer }] = [await import('#s3/send.js'), await import('node:stream/consumers')];
      await send({ method: 'PUT', path: process.argv[1], body: await buffer(process.stdin) });`;
    return driver.run(['node', '--input-type=module', '-e', script, path], { cwd: CHECKOUT, env, input });
  };
  await until('minio', () =>
    put('s3://data').then(
      () => true,
      () => false,
    ),
  );
  return { store, env, put };
}

test('SSH hosts read S3 themselves, with credentials that nothing else shows', async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  const { driver, network } = bed;
  const { store, env, put } = await addStore(bed);
  const bytes = wide(100_000);
  await put('s3://data/in/t.parquet', bytes);
  const hosts = ['--hosts', 'host1,host2', '--evaluators', '2'];

  const before = bed.hosts.map((host) => network.traffic(host).received);
  await network.filter(driver, `ip saddr ${store.address} counter`);
  const trees = ['--label', 'y', '--trees', '2', '--depth', '2', '--partitions', '2'];
  const report = await bed.start(['train', 'gbt', 's3://data/in', ...trees, ...hosts], { env }).exits(0);
  const file = join(project({ 't.parquet': bytes }), 't.parquet');
  const params = { file, label: 'y', trees: 2, depth: 2 };
  expect(report.resultHash).toBe((await runInProcess(gbt, { params })).resultHash);
  const [, toDriver] = /bytes (\d+)/.exec(await driver.run(['nft', 'list', 'ruleset']));
  expect(Number(toDriver)).toBeLessThan(0.1 * bytes.length);
  bed.hosts.forEach((host, i) =>
    expect(network.traffic(host).received - before[i]).toBeGreaterThan(0.4 * bytes.length),
  );

  await network.hub.serve(
    ['tcpdump', '-i', 'lan', '-Z', 'root', '-U', '--immediate-mode', '-w', '/tmp/wire'],
    /listening on/,
  );
  await put('s3://data/small/a', 'one');
  const sets = ['prefix=small', 'gate=gate', 'out=out'].flatMap((it) => ['--set', it.replace('=', '=s3://data/')]);
  const run = bed.start(['run', jobFile('objects.js'), ...sets, ...hosts], { env });
  await run.held();
  for (const host of bed.hosts) {
    for (const { pid, command } of host.processes()) {
      expect(command + host.read(`/proc/${pid}/environ`)).not.toContain(SECRET);
    }
  }
  await put('s3://data/gate');
  expect((await run.exits(0)).result).toBe(3);
  const wire = () => readFileSync(network.hub.path('/tmp/wire'), 'latin1');
  await until('the partition on the wire', () => wire().includes('PUT /data/out/part-00000.txt'));
  expect(wire()).not.toContain(SECRET);
  expect(filesWith(driver.path(WORK), SECRET)).toEqual([]);
  for (const host of bed.hosts) expect(filesWith(host.path('/root'), SECRET)).toEqual([]);

  const open = bed.start(
    ['run', jobFile('objects.js'), '--set', 'prefix=s3://data/small', ...hosts, '--no-encryption'],
    { env },
  );
  expect((await open.exits(2)).error.message).toContain('leave out --no-encryption');
});

test("Slurm's records of a job lack the secret key, which its evaluator has", async () => {
  const bed = await testbed('slurm', { hosts: 1 });
  const { env, put } = await addStore(bed);
  await put('s3://data/small/a', 'one');
  const sets = ['--set', 'prefix=s3://data/small', '--set', 'gate=s3://data/gate'];
  const run = bed.start(['run', jobFile('objects.js'), ...sets, '--slurm', '--evaluators', '1'], { env });
  const { host, pid } = holderOf(await run.held(), 0);
  const records = bed.driver.path('/run/slurm/state');
  expect(filesWith(records, env.AWS_ENDPOINT_URL)).not.toEqual([]);
  expect(filesWith(records, SECRET)).toEqual([]);
  expect(bed.host(host).read(`/proc/${pid}/environ`)).toContain(SECRET);
  await put('s3://data/gate');
  expect((await run.exits(0)).result).toBe(3);
});
