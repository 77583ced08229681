import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/browser/*.browser.ts'],
    maxWorkers: 2,
    // The files of one worker share one browser.
    isolate: false,
    expect: { poll: { timeout: 60_000 } },
  },
});
