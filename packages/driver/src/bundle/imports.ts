import { isBuiltin } from 'node:module';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { OnResolveArgs, OnResolveResult, Plugin, PluginBuild } from 'esbuild';
import { BUNDLE_REQUIRE, isProvided } from '#engine/bundled-job.js';

const PACKAGES = fileURLToPath(new URL('../../../', import.meta.url));
/** Parts of imru that are written on its public API, and so are bundled like the job's own code. */
const LIBRARIES: Record<string, string> = { 'imru/data': 'data', 'imru/ml': 'ml', 'imru/predict': 'predict' };
const HOSTED = 'from-host';
/** esbuild tells a module's kind by its ending, and what stands in for a hosted `.mjs` file is CommonJS. */
const COMMONJS = '.cjs';
const IMPORTED = 'imported-from-host';

export interface ImportPolicy {
  /** Packages that each host resolves for itself. */
  external: readonly string[];
  /** Whether installed packages are not bundled, but loaded from where they are. */
  leavePackages?: boolean;
}

/** Decides, for each import, whether it is bundled or taken from the process that evaluates the bundle. */
export function importsPlugin({ external, leavePackages }: ImportPolicy, onPackageLeft: () => void): Plugin {
  const hosted = (path: string): OnResolveResult => ({ path: path + COMMONJS, namespace: HOSTED });
  const hostedPackage = (path: string, { kind, importer }: OnResolveArgs): OnResolveResult =>
    kind === 'require-call'
      ? hosted(path)
      : { path, namespace: IMPORTED, suffix: importer.endsWith('.ts') ? '?typescript' : '' };
  const resolveBare = async (build: PluginBuild, args: OnResolveArgs): Promise<OnResolveResult | undefined> => {
    const { path, importer, resolveDir, kind } = args;
    const isOurs = importer.startsWith(PACKAGES);
    if (isProvided(path) || isBuiltin(path)) return hosted(path);
    if (isOurs && path === '#api') return hosted('imru');
    if (path === 'reflect-metadata/lite') return hosted('reflect-metadata');
    if (Object.hasOwn(LIBRARIES, path)) return { path: [PACKAGES + LIBRARIES[path]!, 'dist', 'index.js'].join(sep) };
    if (external.some((name) => path === name || path.startsWith(`${name}/`))) return hostedPackage(path, args);
    if (!leavePackages || isOurs || args.pluginData === HOSTED) return undefined;

    const found = await build.resolve(path, { importer, resolveDir, kind, pluginData: HOSTED });
    if (!found.path.split(sep).includes('node_modules') || /\.[cm]?tsx?$/.test(found.path)) return undefined;
    onPackageLeft();
    return hostedPackage(found.path, args);
  };
  return {
    name: 'imru-imports',
    setup(build) {
      build.onResolve({ filter: /./, namespace: IMPORTED }, ({ path }) => hosted(path));
      build.onLoad({ filter: /./, namespace: IMPORTED }, ({ path, suffix }) => ({
        contents: asEsModule(JSON.stringify(path), suffix !== ''),
      }));
      build.onResolve({ filter: /^[^./]/ }, (args) => resolveBare(build, args));
      build.onLoad({ filter: /./, namespace: HOSTED }, ({ path }) => ({
        contents: `module.exports = ${BUNDLE_REQUIRE}(${JSON.stringify(path.slice(0, -COMMONJS.length))});`,
      }));
      build.onLoad({ filter: /\.node$/ }, ({ path }) => ({
        errors: [
          { text: `${path} is a native addon, which cannot be bundled; name its package in the job's \`external\`` },
        ],
      }));
    },
  };
}

/**
 * The host loads a package with `require`, which yields the whole namespace of an ES module; its default import is one
 * field of that. TypeScript takes the same field from CommonJS that was compiled from an ES module.
 */
function asEsModule(specifier: string, forTypeScript: boolean): string {
  const hasDefault = forTypeScript ? 'loaded?.__esModule' : 'loaded?.[Symbol.toStringTag] === "Module"';
  return `export * from ${specifier};
    const loaded = ${BUNDLE_REQUIRE}(${specifier});
    export default ${hasDefault} && "default" in loaded ? loaded.default : loaded;`;
}
