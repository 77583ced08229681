import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The evaluator's bundle, the one of ZeroMQ's addons that loaded in this process, and koffi's for this machine. */
export function localWorkerFiles(): [worker: string, addon: string, ...koffi: string[]] {
  const require = createRequire(import.meta.url);
  require('zeromq');
  const addon = Object.keys(require.cache).find((path) => /zeromq[\\/].*addon\.node$/.test(path))!;
  return [require.resolve('#worker/evaluator.cjs'), addon, ...koffiAddons(process.platform, process.arch)];
}

/** The builds for glibc and musl, by which a host shares memory. npm installs those of this kind of machine alone. */
export function koffiAddons(os: string, arch: string): string[] {
  if (os !== 'linux' || !['x64', 'arm64'].includes(arch)) return [];
  let folder: string;
  try {
    folder = dirname(createRequire(import.meta.url).resolve(`@koromix/koffi-${os}-${arch}/package.json`));
  } catch {
    return [];
  }
  return ['linux', 'musl'].map((libc) => join(folder, `${libc}_${arch}`, 'koffi.node')).filter(existsSync);
}
