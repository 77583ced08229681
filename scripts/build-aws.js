// Bundles the parts of AWS's SDK that imru uses. Its later versions drop Node 20, so users must get the locked ones.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const path = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

export function buildAws() {
  const licence = readFileSync(path('node_modules/@aws-sdk/credential-provider-node/LICENSE'), 'utf8').trim();
  return build({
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
    banner: { js: `/*!\nThe AWS SDK for JavaScript and Smithy, by Amazon.com, Inc.\n\n${licence}\n*/` },
    tsconfigRaw: {},
    logLevel: 'error',
  });
}
