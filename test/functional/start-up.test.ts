import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cli } from './harness.js';

test('what every command loads makes no use of Intl, whose first use takes 15 ms', () => {
  const args = ['--import', 'data:text/javascript,delete globalThis.Intl', cli, '--version'];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toMatch(/^\d+\.\d+/);
});
