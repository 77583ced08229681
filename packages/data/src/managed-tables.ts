import { basename, dirname } from 'node:path';
import { InputError } from '#api';
import type { Files } from '#api';
import { pathIn, statIfThere } from '#disk';

/** What may lie between a table's folder and its files: partitions, random prefixes, and the folders of its log. */
const INNER_FOLDER = /=|^[\da-z]{2}$|^[01]+$|^(data|metadata|_delta_log|_change_data)$/i;
const BUCKET = /^s3:\/\/[^/]+$/;
const ICEBERG_FILE = /^(v?\d+|\d+-.+)(\.gz)?\.metadata\.json|^version-hint\.text$/;

/** Such a table keeps the files of its earlier versions, and only its log tells which are current. */
export async function refuseManagedTables(files: Required<Files>, paths: readonly string[]): Promise<void> {
  const seen = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); !seen.has(folder); folder = dirname(folder)) {
      seen.add(folder);
      if (!INNER_FOLDER.test(basename(folder)) || BUCKET.test(folder)) break;
    }
  }
  const folders = [...seen];
  const kinds = await Promise.all(folders.map((folder) => kindOf(files, folder)));
  const first = kinds.findIndex(Boolean);
  if (first < 0) return;
  throw new InputError(
    `${folders[first]} is ${kinds[first]} table, whose files include rows that were deleted or replaced; ` +
      'export its current rows as plain Parquet into another folder, and name that',
  );
}

async function kindOf(files: Required<Files>, folder: string): Promise<string | undefined> {
  const has = (name: string) => statIfThere(files, pathIn(folder, `${name}/`));
  if (await has('_delta_log')) return 'a Delta';
  if (await has('.hoodie')) return 'a Hudi';
  const metadata = (await has('metadata')) && (await files.list(pathIn(folder, 'metadata')).catch(() => undefined));
  return metadata?.some(({ path }) => ICEBERG_FILE.test(basename(path))) ? 'an Iceberg' : undefined;
}
