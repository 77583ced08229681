import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { normalizeHosts, readHostfile } from './hosts.js';

const folder = mkdtempSync(join(tmpdir(), 'hosts-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, 'hosts'), text);
  return normalizeHosts(readHostfile(join(folder, 'hosts')));
}

test('a host file has comments, blank lines, slots and addresses', () => {
  expect(
    read('\uFEFF# ours\r\n\r\na slots=4 # big\r\n\tme@b.example  address = 10.0.0.2 slots=1\nfe80::1%eth0'),
  ).toEqual([
    { host: 'a', slots: 4 },
    { host: 'me@b.example', slots: 1, address: '10.0.0.2' },
    { host: 'fe80::1%eth0' },
  ]);
});

test('a host has a slot for each mention', () => {
  expect(read('a\nb\na\na slots=2\n')).toEqual([{ host: 'a', slots: 4 }, { host: 'b' }]);
});

test.each([
  ['a\nb slots=0', /line 2: host b: slots/],
  ['a slots=1.5', /slots must be a whole number/],
  ['a slots=', /slots must be a whole number/],
  ['a cores=2', /cannot read "cores=2"/],
  ['a b', /cannot read "b"/],
  ['a:4', /slots=N/],
  ['a address=', /is no address/],
  ['# nobody\n', /names no host/],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a missing host file is named', () => {
  expect(() => readHostfile(join(folder, 'absent'))).toThrow(/cannot read the host file .*absent/);
});

test.each(['-oProxyCommand=x', 'me@-a', '-me@a', 'a;b', 'a$(b)', '`a`', "a'b", 'a\nb', ''])('%j is no host', (host) => {
  expect(() => normalizeHosts([{ host }])).toThrow(/is no host name/);
});
