import { InputError } from '#api';
import { spell } from '#cells';
import { namedColumns } from '../columns.js';
import { textOf } from '../cell.js';
import type { ListClues } from '../csv/clues.js';
import { expandFiles } from '../expand-files.js';
import { VERTEX } from '../graph/layout.js';
import { ITEM, USER } from '../ratings/layout.js';
import type { RowSink } from '../sink.js';
import type { TablePlanContext } from '../table.js';
import { chooseColumns, hasNames } from './choose-columns.js';
import { addByRow, fieldFault, nameIn, nameProblem } from './names.js';
import { cluesFor } from './options.js';
import type { ListOptions } from './options.js';
import { planList, readList } from './plan-list.js';
import type { Form } from './plan-list.js';

export interface NameRowOptions extends ListOptions {
  /** What a row names: a vertex, or a user and an item. */
  of: 'graph' | 'ratings';
  /** What the training files called those columns. */
  earlier?: readonly string[] | undefined;
  /** Columns whose cells follow the names, as they are written. Others are ignored. */
  keep?: readonly string[] | undefined;
  /** Gives an empty string for a missing name, instead of failing. */
  dropMissing?: boolean;
  /** Whether a model knows a name, which tells a first row from a header. */
  isName: (name: string) => boolean;
}

/** The names in each row of some files, in batches and in order, to look them up in a model. */
export async function readNameRows(
  options: NameRowOptions,
  context: TablePlanContext,
): Promise<AsyncIterable<string[][]>> {
  const { columns, earlier, keep = [], isName } = options;
  const needed = options.of === 'graph' ? [VERTEX] : [USER, ITEM];
  const roles = needed.map((role, i) => ({ ...role, given: columns?.[i], earlier: earlier?.[i] }));
  if (columns && columns.length !== roles.length) {
    throw new InputError(`--columns must name the ${roles.map(({ name }) => name).join(' and the ')}, and no more`);
  }
  // In a list of "New York" and its like, the spaces part nothing.
  const separator: ListClues['separator'] = (rows, found) =>
    roles.length === 1 && rows.some(({ text }) => text.includes(' ') && isName(text)) ? '\t' : found;
  const clues = { ...cluesFor(roles), isName, separator, ragged: roles.length === 1 && !columns };
  const parts = await planList(await expandFiles(options.files, context.files), options, clues, context, (file) => {
    const choice = { roles, usualWidth: hasNames(file) ? 4 : Infinity, flags: '--columns' };
    const kept = namedColumns(file.path, file.columns, keep).map(({ index }) => index);
    return { indexes: [...chooseColumns(file, choice, context.logger), ...kept], rows: { least: 0, most: Infinity } };
  });

  const sinkFor = (rows: string[][], form: Form): RowSink => {
    const add: RowSink['add'] = (cells, binding, where) => {
      const names = roles.map(({ name: role }, field) => {
        const name = nameIn(cells[field], binding);
        const problem = name === '' && options.dropMissing ? undefined : nameProblem(name, cells[field], role);
        if (problem) throw fieldFault(where(), form, field, problem);
        return name!;
      });
      rows.push(names.concat(cells.slice(roles.length).map((cell) => spell(cell) ?? textOf(cell))));
    };
    const unused = { row: new Float64Array(0), dropMissing: false, cell: () => false, keep() {}, drop() {} };
    return { ...unused, numeric: form.indexes.map(() => false), add, addColumns: addByRow.bind(undefined, add) };
  };
  return (async function* () {
    for (const part of parts) {
      const rows: string[][] = [];
      await readList(part, context, (form) => sinkFor(rows, form));
      yield rows;
    }
  })();
}
