import { sep } from 'node:path';
import type { StepFile } from './paths.js';

/** Finds the files that overlap a given one: they are the same, or one is a folder that holds the other. */
export class FileIndex<Owner> {
  private readonly entries: [Owner, StepFile][] = [];
  /** Positions in `entries`, by each spelling, and by each folder above a spelling. */
  private readonly at = new Map<string, number[]>();
  private readonly below = new Map<string, number[]>();

  add(owner: Owner, file: StepFile): void {
    const position = this.entries.push([owner, file]) - 1;
    for (const spelling of file.spellings) {
      append(this.at, spelling, position);
      for (const folder of foldersAbove(spelling)) append(this.below, folder, position);
    }
  }

  /** In the order in which they were added. */
  overlapping({ spellings }: StepFile): [Owner, StepFile][] {
    const positions = spellings.flatMap((spelling) => [
      ...(this.below.get(spelling) ?? []),
      ...[spelling, ...foldersAbove(spelling)].flatMap((path) => this.at.get(path) ?? []),
    ]);
    return [...new Set(positions)].sort((a, b) => a - b).map((position) => this.entries[position]!);
  }
}

function append(lists: Map<string, number[]>, path: string, position: number): void {
  const list = lists.get(path);
  if (list) list.push(position);
  else lists.set(path, [position]);
}

function foldersAbove(path: string): string[] {
  const names = path.split(sep);
  return names.slice(1).map((_, count) => names.slice(0, count + 1).join(sep) || sep);
}
