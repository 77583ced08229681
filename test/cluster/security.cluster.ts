import { readFileSync, readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { WORK, cleanHash, jobFile, testbed } from './harness.js';
import { until } from './rig/index.js';

const PRIVATE = 'a parameter that nobody else may read';
/** The rig's own: sshd, slurmctld and slurmd. */
const SERVER_PORTS = /:(22|6817|6818)$/;

/** Returns a function that gives all that has crossed the bridge. */
async function tap({ network, driver, hosts }) {
  const tcpdump = ['tcpdump', '-i', 'lan', '-Z', 'root', '-B', '32768', '-U', '--immediate-mode', '-w', '/tmp/wire'];
  await network.hub.serve(tcpdump, /listening on/);
  return async () => {
    await driver.sh(`echo end-of-capture >/dev/udp/${hosts[0].address}/9`);
    const read = () => readFileSync(network.hub.path('/tmp/wire'), 'latin1');
    await until('the end of the capture', () => read().includes('end-of-capture'));
    return read();
  };
}

/** The security mechanism that each ZeroMQ connection names in its greeting. */
const mechanismsIn = (wire) => new Set([...wire.matchAll(/(NULL|CURVE)\0{15}/g)].map(([, name]) => name));

async function portsOf(bed) {
  const lists = bed.network.hosts.map(async (host) => {
    const ports = (await host.run(['ss', '-Hltn'])).match(/(?<=^LISTEN +\d+ +\d+ +\S+):\d+(?= )/gm);
    return ports.filter((port) => !SERVER_PORTS.test(port)).map((port) => host.address + port);
  });
  return (await Promise.all(lists)).flat();
}

function textsUnder(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`);
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
}

describe.each(['ssh', 'slurm'])('%s', (runtime) => {
  test('a run shows nothing on the wire, admits no stranger, and keeps its key out of argv and logs', async () => {
    const bed = await testbed(runtime, { hosts: 2, cpus: 2 });
    // The test learns the keys as the user could: from what its own Node is given.
    const spy = `const { parse } = JSON;
      JSON.parse = (text, ...rest) => (require('fs').appendFileSync('/tmp/given', String(text)), parse(text, ...rest));`;
    for (const host of bed.hosts) {
      host.write('/run/host/spy.cjs', spy);
      host.write('/run/host/spy', `#!/bin/sh\nexec ${process.execPath} --require /run/host/spy.cjs "$@"\n`, 0o755);
    }
    const wire = await tap(bed);
    const where = runtime === 'ssh' ? ['--hosts', 'host1,host2'] : ['--slurm'];
    const flags = [...where, '--evaluators', '2', '--spares', '0', '--remote-node', '/run/host/spy'];
    const run = bed.drift({ holdAt: 3, label: PRIVATE }, flags);
    await run.held();
    const given = bed.hosts[0].read('/tmp/given');
    const [publicKey, secretKey] = ['public', 'secret'].map(
      (kind) => RegExp(`${kind}Key\\\\":\\\\"(.{40})`).exec(given)[1],
    );

    const seen = bed.network.hosts.flatMap((host) =>
      host.processes().flatMap(({ pid, command }) => [command, host.read(`/proc/${pid}/environ`)]),
    );
    const during = await wire();

    const ports = await portsOf(bed);
    expect(ports.length).toBeGreaterThanOrEqual(6);
    const knocks = JSON.parse(await bed.driver.run([process.execPath, jobFile('stranger.js'), publicKey, ...ports]));
    expect(knocks.filter(({ ending }) => ending === 'handshake')).toEqual([]);
    // The driver's and the three evaluators' sockets took its key as far as the check, and refused it there.
    const checked = knocks.filter(({ ending }) => ending === 'handshake:error:auth').map(({ address }) => address);
    expect(new Set(checked).size).toBeGreaterThanOrEqual(4);

    bed.openGate();
    const { resultHash, counts } = await run.exits(0);
    expect(counts.attempts).toBe(1);
    expect(resultHash).toBe(await cleanHash({ label: PRIVATE }));
    expect(mechanismsIn(during)).toEqual(new Set(['CURVE']));
    for (const text of [PRIVATE, 'failed on request']) expect(during.includes(text), text).toBe(false);
    seen.push(run.output.stderr, run.output.stdout, ...textsUnder(bed.driver.path(WORK)));
    expect(seen.filter((text) => text.includes(secretKey))).toEqual([]);
    expect(during.includes(secretKey), 'the key is on the wire').toBe(false);
    // Slurm carries the agents' key in a job's script, and encrypts nothing of its own.
    if (runtime === 'slurm') {
      const [, agentsKey] = /"key":"(\w{64})"/.exec(given);
      expect(seen.filter((text) => text.includes(agentsKey))).toEqual([]);
    }
  });
});

test('--no-encryption warns, and shows the same tap the job', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const wire = await tap(bed);
  const run = bed.drift({ label: PRIVATE }, ['--hosts', 'host1', '--evaluators', '1', '--no-encryption']);
  expect((await run.exits(0)).resultHash).toBe(await cleanHash({ label: PRIVATE }));
  expect(run.events('warning')[0].message).toMatch(/encryption is off/);
  const captured = await wire();
  expect(mechanismsIn(captured)).toContain('NULL');
  for (const text of [PRIVATE, 'failed on request']) expect(captured.includes(text), text).toBe(true);
});

test('the driver serves only the files that the run names', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  bed.driver.write(`${WORK}/data`, 'named');
  bed.driver.write(`${WORK}/data.private`, 'not named');
  const { result } = await bed.start(['run', jobFile('snoop.js'), '--set', 'file=data', '--hosts', 'host1']).exits(0);
  expect(result).toEqual(['named', 'EACCES']);
});
