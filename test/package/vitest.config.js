import { defineConfig } from 'vitest/config';
import '../aws-guard.js';

export default defineConfig({
  test: { include: ['test/package/*.test.ts'], testTimeout: 300_000, hookTimeout: 300_000 },
});
