// Bundles that exist only to start faster: Node takes about a millisecond for each module that it imports.
import { readFile, rm } from 'node:fs/promises';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

const path = (file) => fileURLToPath(new URL(`../packages/${file}`, import.meta.url));
const options = { bundle: true, platform: 'node', format: 'esm', target: 'node20', logLevel: 'error' };

export function buildInversify() {
  const files = { entryPoints: [path('api/src/inversify.ts')], outfile: path('api/dist/inversify.js') };
  return build({ ...options, ...files, external: ['reflect-metadata', 'reflect-metadata/*'], tsconfigRaw: {} });
}

export async function buildCli() {
  const outdir = path('cli/dist/bundle');
  const keepPlaces = {
    name: 'keep-places',
    setup(plugin) {
      // Modules find the package's other files from where they lie, and a job is known by its module.
      plugin.onLoad({ filter: /packages[\\/][^\\/]+[\\/]dist[\\/].*\.js$/ }, async (file) => {
        const source = await readFile(file.path, 'utf8');
        if (!source.includes('import.meta.url')) return undefined;
        const { code } = await transform(source, { define: { 'import.meta.url': 'ownUrl' } });
        const place = JSON.stringify(relative(outdir, file.path));
        return { contents: `const ownUrl = new URL(${place}, import.meta.url).href;\n${code}` };
      });
    },
  };
  await rm(outdir, { recursive: true, force: true });
  await build({
    ...options,
    entryPoints: [path('cli/dist/main.js')],
    outdir,
    splitting: true,
    packages: 'external',
    // Bundled, it would split what it shares with `imru run` into more chunks.
    external: ['#dashboard/*'],
    plugins: [keepPlaces],
  });
}
