// Bundles the parts of AWS's SDK that imru uses. Its later versions drop Node 20, so users must get the locked ones.
import { fileURLToPath } from 'node:url';
import { buildWithLicences } from './licences.js';

const path = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

export function buildAws() {
  return buildWithLicences({
    entryPoints: ['aws-config', 'aws-protocol'].map((name) => path(`packages/s3/src/${name}.ts`)),
    outdir: path('packages/s3/dist'),
    bundle: true,
    minify: true,
    lineLimit: 200,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    // The ES modules, of which only what is used is kept.
    mainFields: ['module', 'main'],
    conditions: ['module'],
    define: { 'process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED': '"true"' },
    tsconfigRaw: {},
    logLevel: 'error',
  });
}
