import { InputError } from '#api';
import { spell } from '#cells';
import { NameIndex } from '#data';
import type { Ratings } from '#data';
import { toName } from '#predict/names.js';

/** One partition of the run option `data`. */
export function ratingsFromRows(data: unknown, partition: number, dropMissing = false): Ratings {
  const shape = '[user, item, rating]';
  if (!Array.isArray(data)) throw new InputError(`data[${partition}] must be an array of rows, each ${shape}`);
  const [users, items] = [new NameIndex(), new NameIndex()];
  const [userOf, itemOf, values]: [number[], number[], number[]] = [[], [], []];
  for (const [i, row] of (data as unknown[]).entries()) {
    const cells = Array.isArray(row) || ArrayBuffer.isView(row) ? (row as ArrayLike<unknown>) : [];
    const where = `data[${partition}][${i}]`;
    if (cells.length !== 3 && cells.length !== 4) throw new InputError(`${where} must be ${shape}, and perhaps a time`);
    if (dropMissing && [cells[0], cells[1]].some((name) => spell(name) === '')) continue;
    if (!Number.isFinite(cells[2])) {
      if (dropMissing) continue;
      throw new InputError(`${where}[2] must be a finite number; correct it, or set dropMissing`);
    }
    userOf.push(users.add(toName(cells[0], () => `${where}[0]`)));
    itemOf.push(items.add(toName(cells[1], () => `${where}[1]`)));
    values.push(cells[2] as number);
  }
  return {
    users: users.pack(),
    items: items.pack(),
    userOf: Uint32Array.from(userOf),
    itemOf: Uint32Array.from(itemOf),
    values: Float64Array.from(values),
    dropped: data.length - values.length,
  };
}
