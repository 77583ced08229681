import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { commandLine } from './command-line.js';

const { argv } = process;
const startedAs = (script) => (process.argv = ['node', script]);
afterEach(() => {
  process.argv = argv;
  vi.unstubAllEnvs();
});

test.each([
  ['/project/node_modules/.bin/imru', 'npx imru runs'],
  ['/project/server.js', 'npx imru runs'],
  ['/usr/local/bin/imru', 'imru runs'],
  ['/opt/my tools/imru', "'/opt/my tools/imru' runs"],
  ['/clone/packages/cli/bin/imru.js', 'node /clone/packages/cli/bin/imru runs'],
  ['/clone/packages/cli/bin/imru', 'node /clone/packages/cli/bin/imru runs'],
])('started as %s, it prints %s', (script, line) => {
  vi.stubEnv('PATH', '/project/node_modules/.bin:/usr/local/bin');
  startedAs(script);
  expect(commandLine(['runs'])).toBe(line);
});

test('it names the store unless the command would find it anyway', () => {
  startedAs('/project/server.js');
  vi.stubEnv('IMRU_HOME', '');
  expect(commandLine(['resume', 'a'], resolve('.imru'))).toBe('npx imru resume a');
  expect(commandLine(['resume', 'a'], '/data/runs')).toBe('IMRU_HOME=/data/runs npx imru resume a');
  vi.stubEnv('IMRU_HOME', '/other');
  expect(commandLine(['resume', 'a'], resolve('.imru'))).toMatch(/^IMRU_HOME=/);
});

test('a shell reads every word back as it was given', () => {
  startedAs('/project/server.js');
  const [home, words] = ["/it's a $store", ['a b', '$(true)', '*', '', 'x;y', 'line\nbreak', 7]];
  const npx = `npx() { printf '%s|' "$IMRU_HOME" "$@"; }`;
  const printed = execFileSync('sh', ['-c', `${npx}; ${commandLine(words, home)}`], { encoding: 'utf8' });
  expect(printed).toBe(`${[home, 'imru', ...words].join('|')}|`);
});
