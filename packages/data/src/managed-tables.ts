import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '#api';

/** What may lie between a table's folder and its files: partitions, random prefixes, and the folders of its log. */
const INNER_FOLDER = /=|^[\da-z]{2}$|^[01]+$|^(data|metadata|_delta_log|_change_data)$/i;

/** Such a table keeps the files of its earlier versions, and only its log tells which are current. */
export async function refuseManagedTables(paths: readonly string[]): Promise<void> {
  const seen = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); !seen.has(folder); folder = dirname(folder)) {
      seen.add(folder);
      const kind = await kindOf(folder);
      if (kind) {
        throw new InputError(
          `${folder} is ${kind} table, whose files include rows that were deleted or replaced; ` +
            'export its current rows as plain Parquet into another folder, and name that',
        );
      }
      if (!INNER_FOLDER.test(basename(folder))) break;
    }
  }
}

async function kindOf(folder: string): Promise<string | undefined> {
  const inside = (name: string) => readdir(join(folder, name)).catch(() => undefined);
  if (await inside('_delta_log')) return 'a Delta';
  if (await inside('.hoodie')) return 'a Hudi';
  const metadata = await inside('metadata');
  return metadata?.some((name) => /^(v?\d+|\d+-.+)(\.gz)?\.metadata\.json|^version-hint\.text$/.test(name))
    ? 'an Iceberg'
    : undefined;
}
