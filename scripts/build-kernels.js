// Compiles each AssemblyScript kernel into a module that holds it as base64: a bundled job can read no file beside it.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const sources = new URL('../packages/ml/kernels/', import.meta.url);
const targets = new URL('../packages/ml/src/', import.meta.url);
// Relaxed SIMD stays off: its results differ between processors.
const FLAGS = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--importMemory', '--noAssert', '--use', 'abort='];

export async function buildKernels() {
  const { version } = createRequire(import.meta.url)('assemblyscript/package.json');
  for (const name of readdirSync(sources)) {
    const source = new URL(`${name}/`, sources);
    const target = new URL(`${name}.generated.ts`, targets);
    const texts = readdirSync(source).map((file) => readFileSync(new URL(file, source), 'utf8'));
    const digest = createHash('sha256').update([version, ...FLAGS, ...texts].join('\n'));
    const stamp = `// Built from kernels/${name} (${digest.digest('hex')}).\n`;
    if (existsSync(target) && readFileSync(target, 'utf8').startsWith(stamp)) continue;
    const base64 = Buffer.from(await compile(source)).toString('base64');
    writeFileSync(target, `${stamp}export const base64: string = '${base64}';\n`);
  }
}

async function compile(source) {
  const { main } = await import('assemblyscript/asc');
  let binary;
  const { error } = await main(['index.ts', '--baseDir', fileURLToPath(source), '--outFile', 'kernel.wasm', ...FLAGS], {
    stderr: process.stderr,
    writeFile: (_name, contents) => void (binary = contents),
  });
  if (error) throw new Error(`${fileURLToPath(source)} does not compile`, { cause: error });
  return binary;
}
