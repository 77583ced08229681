// Bundles the page, and the server's libraries, so that none of them has to be installed.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildWithLicences, licencesBeside } from './licences.js';

const path = (file) => fileURLToPath(new URL(`../packages/dashboard/${file}`, import.meta.url));

export function buildDashboard() {
  return Promise.all([
    buildPage(),
    buildWithLicences({
      entryPoints: [path('src/server/hono.ts')],
      outfile: path('dist/server/hono.js'),
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: 'node20',
      logLevel: 'error',
    }),
  ]);
}

async function buildPage() {
  const outfile = path('dist/assets/page.js');
  await buildWithLicences({
    entryPoints: [path('src/page/main.tsx')],
    outfile,
    bundle: true,
    minify: true,
    target: 'es2022',
    logLevel: 'error',
  });
  // A report is one file that holds the page and is passed on alone, so the licences go inside too.
  writeFileSync(outfile, `/*!\n${readFileSync(licencesBeside(outfile), 'utf8')}*/\n${readFileSync(outfile, 'utf8')}`);
}
