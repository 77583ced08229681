import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: { ...base.test, include: ['test/soak/*.soak.ts'], maxWorkers: 1, testTimeout: 900_000 },
});
