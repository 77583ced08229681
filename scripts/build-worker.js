// Bundles the evaluator into one file that needs only Node and ZeroMQ's addon, whose path is its first argument.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { COMPACT } from './build-start-up.js';
import { buildWithLicences } from './licences.js';

const dist = (file) => fileURLToPath(new URL(`../packages/worker/dist/${file}`, import.meta.url));

const withoutNativeLookups = {
  name: 'without-native-lookups',
  setup(plugin) {
    plugin.onLoad({ filter: /zeromq[\\/]lib[\\/]load-addon\.js$/ }, () => ({
      contents: `const addon = { exports: {} };
        process.dlopen(addon, process.argv[2]);
        module.exports = { __esModule: true, default: addon.exports };`,
    }));
    // msgpackr's optional addon, which speeds up strings alone.
    plugin.onResolve({ filter: /^msgpackr-extract$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    // An evaluator gets its credentials from the driver.
    plugin.onResolve({ filter: /\/find-access\.js$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    plugin.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'throw new Error("not bundled");' }));
  },
};

/** Few runs need these libraries, and V8 passes over a string much faster than over code. */
const compiledOnUse = (embedded) => ({
  name: 'compiled-on-use',
  setup(plugin) {
    plugin.onResolve({ filter: /^(picomatch|tinyglobby|\.\/aws-protocol\.js)$/ }, ({ path }) => ({
      path,
      namespace: 'on-use',
    }));
    plugin.onLoad({ filter: /./, namespace: 'on-use' }, async ({ path }) => {
      const stdin = { contents: `module.exports = require('${path}');`, resolveDir: dist('../../s3/dist') };
      const { outputFiles, metafile } = await build({ ...options, ...AS_STRING, stdin, minify: true, define: OWN_URL });
      embedded.push(metafile);
      const code = JSON.stringify(outputFiles[0].text);
      return { contents: `new Function('module', 'require', '__filename', ${code})(module, require, __filename);` };
    });
  },
});

const AS_STRING = { write: false, metafile: true };
const OWN_URL = { 'import.meta.url': '__filename' };

const options = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  logLevel: 'error',
  plugins: [withoutNativeLookups],
};

export async function buildWorker() {
  // The agent is sent on every login, so it is kept small.
  const agent = { entryPoints: [dist('agent/main.js')], outfile: dist('agent.cjs'), minify: true, lineLimit: 200 };
  await buildWithLicences({ ...options, ...agent });
  const watchdog = await build({ ...options, ...AS_STRING, entryPoints: [dist('watchdog.js')] });
  const embedded = [watchdog.metafile];
  const evaluator = {
    ...options,
    ...COMPACT,
    entryPoints: [dist('main.js')],
    outfile: dist('evaluator.cjs'),
    define: { WATCHDOG_CODE: JSON.stringify(watchdog.outputFiles[0].text), ...OWN_URL },
    plugins: [withoutNativeLookups, compiledOnUse(embedded)],
  };
  await buildWithLicences(evaluator, embedded);
}
