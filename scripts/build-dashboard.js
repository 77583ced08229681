// Bundles the page, and the server's libraries, so that none of them has to be installed.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const path = (file) => fileURLToPath(new URL(`../packages/dashboard/${file}`, import.meta.url));

/** A comment with the packages' licences. The `!` keeps it through later bundling. */
function notices(...names) {
  const licenceOf = (name) => readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url), 'utf8').trim();
  return `/*!\n${names.map((name) => `${name}\n\n${licenceOf(name)}`).join('\n\n---\n\n')}\n*/`;
}

export function buildDashboard() {
  return Promise.all([
    build({
      entryPoints: [path('src/page/main.tsx')],
      outfile: path('dist/assets/page.js'),
      bundle: true,
      minify: true,
      target: 'es2022',
      banner: { js: notices('preact', 'uplot') },
      logLevel: 'error',
    }),
    build({
      entryPoints: [path('src/server/hono.ts')],
      outfile: path('dist/server/hono.js'),
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: 'node20',
      banner: { js: notices('hono', '@hono/node-server') },
      logLevel: 'error',
    }),
  ]);
}
