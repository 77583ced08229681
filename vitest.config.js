import { defineConfig } from 'vitest/config';
import './test/aws-guard.js';

// Node 20 reads these certificates at every start, which triples its cost. No test here speaks TLS.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  test: {
    include: ['packages/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    // It installs packages, and has a script of its own.
    exclude: ['test/package/**'],
    // Built code is loaded by Node itself, as it is for users.
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
    // Tests often wait for other processes, so a third keeps two cores busy.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
