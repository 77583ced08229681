import { resolvePath } from '#disk/paths.js';

/** Checks --out before any work starts. Each of `inputs` is a file, a folder, a glob, a list of them, or absent. */
export async function checkOut(out: string, inputs: readonly unknown[], cwd = '.'): Promise<void> {
  const [disk, { expandFiles }] = await Promise.all([import('#disk'), import('#data/expand-files.js')]);
  const { checkOutput, isS3, openFiles } = disk;
  const patterns = inputs
    .flat()
    .flatMap((input) => (typeof input === 'string' && isS3(input) === isS3(out) ? resolvePath(cwd, input) : []));
  // What is wrong with an input is for its reader to say.
  const files = await Promise.all(patterns.map((pattern) => expandFiles([pattern], openFiles()).catch(() => pattern)));
  await checkOutput(out, files.flat());
}

/** As it is stored with a run, which may be resumed from another directory. */
export function absoluteOut(out: string | undefined): string | undefined {
  return out && resolvePath('.', out);
}
