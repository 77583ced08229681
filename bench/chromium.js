import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The one on the PATH, without a GPU. */
export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}
