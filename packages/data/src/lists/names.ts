import { InputError } from '#api';
import { quote, spell } from '#cells';
import type { Binding } from '../sink.js';
import type { Form } from './plan-list.js';

/** A name as it is written, or '' if there is none. In delimited text, the spaces around it do not count. */
export function nameIn(cell: unknown, { typed }: Binding): string | undefined {
  return typeof cell === 'string' && !typed ? cell.trim() : spell(cell);
}

/** What is wrong with a name that `nameIn` gave. */
export function nameProblem(name: string | undefined, cell: unknown, role: string): string | undefined {
  if (name === undefined) return `the ${role} is not a single value; give each its own row`;
  if (name === '') return `the ${role} is missing; fill it in, or delete the row`;
  if (typeof cell === 'number' && Math.abs(cell) > Number.MAX_SAFE_INTEGER) {
    return `the ${role} ${name} is a float, which has lost digits; write the ids as text or as integers`;
  }
  // JSON can escape half a character, which has no UTF-8.
  return typeof cell === 'string' && /\p{Cs}/u.test(name)
    ? `the ${role} ${quote(name)} is not Unicode; correct it`
    : undefined;
}

export function fieldFault(where: string, { names, indexes }: Form, field: number, problem: string): InputError {
  const name = names?.[field];
  return new InputError(`${where}, column ${name ? quote(name) : (indexes[field] ?? field) + 1}: ${problem}`);
}

/** For a sink that has no use for whole columns. */
export function addByRow(
  add: (cells: readonly unknown[], binding: Binding, where: () => string) => void,
  columns: readonly ArrayLike<unknown>[],
  binding: Binding,
  where: (row: number) => string,
): void {
  const cells: unknown[] = [];
  let row = 0;
  const here = () => where(row);
  for (; row < columns[0]!.length; row++) {
    for (let field = 0; field < columns.length; field++) cells[field] = columns[field]![row];
    add(cells, binding, here);
  }
}
