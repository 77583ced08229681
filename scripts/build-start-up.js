// Bundles that exist only to start faster: Node takes about a millisecond for each module that it imports.
import { readFile, rm } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { buildWithLicences } from './licences.js';

const path = (file) => fileURLToPath(new URL(`../packages/${file}`, import.meta.url));
const options = { bundle: true, platform: 'node', format: 'esm', target: 'node20', logLevel: 'error' };

/** Less for V8 to scan. Names stay, for stack traces. */
export const COMPACT = { minifyWhitespace: true, lineLimit: 200 };

export function buildInversify() {
  const files = { entryPoints: [path('api/src/inversify.ts')], outfile: path('api/dist/inversify.js') };
  return buildWithLicences({
    ...options,
    ...files,
    external: ['reflect-metadata', 'reflect-metadata/*'],
    tsconfigRaw: {},
  });
}

export async function buildCli() {
  const [main, outdir] = [path('cli/dist/main.js'), path('cli/dist/bundle')];
  // Bundled, the dashboard would split what it shares with `imru run` into more chunks.
  const cli = {
    ...options,
    entryPoints: [main],
    outdir,
    splitting: true,
    packages: 'external',
    external: ['#dashboard/*'],
  };
  const { eager, lazy } = importsOf(main, (await build({ ...cli, metafile: true, write: false })).metafile);
  // esbuild makes a chunk for each set of lazy modules that share some code. If each of them imports all that is loaded
  // at the start, that is one chunk, and not twenty.
  const importEager = [...eager].map((file) => `import ${JSON.stringify(file)};`).join('');
  const adapt = {
    name: 'adapt',
    setup(plugin) {
      plugin.onLoad({ filter: /packages[\\/][^\\/]+[\\/]dist[\\/].*\.js$/ }, async (file) => {
        const source = await keepPlace(await readFile(file.path, 'utf8'), relative(outdir, file.path));
        return { contents: lazy.has(file.path) ? `${source}\n${importEager}` : source };
      });
    },
  };
  await rm(outdir, { recursive: true, force: true });
  await buildWithLicences({ ...cli, ...COMPACT, plugins: [adapt, requireReflect] });
}

/** Node scans a CommonJS module for its exports before it imports it. These two are long, and export nothing. */
const requireReflect = {
  name: 'require-reflect',
  setup(plugin) {
    plugin.onResolve({ filter: /^reflect-metadata/ }, (it) => ({ path: it.path, namespace: 'required' }));
    plugin.onLoad({ filter: /./, namespace: 'required' }, (it) => ({
      contents: `import { createRequire } from 'node:module'; createRequire(import.meta.url)('${it.path}');`,
    }));
  },
};

/** Modules find the package's other files from where they lie, and a job is known by its module. */
async function keepPlace(source, place) {
  if (!source.includes('import.meta.url')) return source;
  const { code } = await transform(source, { define: { 'import.meta.url': 'ownUrl' } });
  return `const ownUrl = new URL(${JSON.stringify(place)}, import.meta.url).href;\n${code}`;
}

/** The modules that `main` loads at its start, and the others that `import()` names. */
function importsOf(main, { inputs }) {
  const byFile = new Map(Object.entries(inputs).map(([file, { imports }]) => [resolve(file), imports]));
  const targets = (imports, kind) =>
    imports.filter((it) => it.kind === kind && !it.external).map((it) => resolve(it.path));
  const eager = new Set([main]);
  for (const file of eager) for (const target of targets(byFile.get(file), 'import-statement')) eager.add(target);
  eager.delete(main);
  const lazy = targets([...byFile.values()].flat(), 'dynamic-import').filter((file) => !eager.has(file));
  return { eager, lazy: new Set(lazy) };
}
