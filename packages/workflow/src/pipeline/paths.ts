import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isS3 } from '#disk/paths.js';
import type { FieldPath } from '../definition/source.js';

/** An input or an output of a step. */
export interface StepFile {
  /** From the pipeline's folder. */
  name: string;
  path: string;
  /** Its path as written, and with symbolic links followed. */
  spellings: string[];
  /** Where the definition names it. */
  field: FieldPath;
}

const MAX_LINKS = 40;

/**
 * An output that is itself a link is not followed: the step may be what makes the link. A `saved` file is one
 * that imru writes for the step, through any link.
 */
export function stepFile(
  folder: string,
  given: string,
  role: 'input' | 'output' | 'saved',
  field: FieldPath,
): StepFile {
  if (isS3(given)) return { name: given, path: given, spellings: [given.replace(/\/$/, '')], field };
  const path = resolve(folder, given);
  const place = join(follow(dirname(path)), basename(path));
  const spellings = [...new Set(role === 'output' ? [path, place] : [path, place, follow(path)])];
  return { name: relative(folder, path) || '.', path, spellings, field };
}

/** The real path of a file that may not exist yet. */
function follow(path: string, links = 0): string {
  try {
    return realpathSync(path);
  } catch {
    const place = join(follow(dirname(path), links), basename(path));
    try {
      return links < MAX_LINKS ? follow(resolve(dirname(place), readlinkSync(place)), links + 1) : place;
    } catch {
      return place;
    }
  }
}
