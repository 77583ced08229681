import { InputError } from '#api';
import { VERTEX } from '../graph/layout.js';
import { ITEM, USER } from '../ratings/layout.js';
import type { TablePlanContext } from '../table.js';
import { chooseColumns } from './choose-columns.js';
import { splitHeader } from './header.js';
import type { ListOptions } from './options.js';
import { layoutOf, planList } from './plan-list.js';
import { readList } from './read-list.js';
import { detectSeparator, splitLines } from './sample.js';

export interface NameRowOptions extends ListOptions {
  /** What a row names: a vertex, or a user and an item. Other columns are ignored. */
  of: 'graph' | 'ratings';
  /** What the training files called those columns. */
  earlier?: readonly string[] | undefined;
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
  const { columns, earlier, headerLine, isName } = options;
  const needed = options.of === 'graph' ? [VERTEX] : [USER, ITEM];
  const roles = needed.map((role, i) => ({ ...role, given: columns?.[i], earlier: earlier?.[i] }));
  if (columns && columns.length !== roles.length) {
    throw new InputError(`--columns must name the ${roles.map(({ name }) => name).join(' and the ')}, and no more`);
  }
  const parts = await planList(options, context, ({ path, lines }) => {
    // In a list of "New York" and its like, the spaces part nothing.
    const wholeLines = roles.length === 1 && lines.some(({ text }) => text.trim().includes(' ') && isName(text.trim()));
    const separator = options.separator ?? (wholeLines ? '\t' : detectSeparator(lines));
    const ragged = roles.length === 1 && !columns;
    const split = splitHeader(
      splitLines(lines, separator),
      { path, roles, headerLine, isName, ragged },
      context.logger,
    );
    if (split.rows.length === 0) return undefined;
    const choice = { path, roles, usualWidth: split.header ? 4 : Infinity, flags: '--columns' };
    return layoutOf(split, separator, chooseColumns(split, choice, context.logger));
  });

  return (async function* () {
    for (const part of parts) {
      const rows: string[][] = [];
      await readList(part, context, (row) => {
        const { indexes } = row.layout;
        for (const [i, cell] of indexes.entries()) {
          if (!(options.dropMissing && row.isEmpty(cell))) row.checkName(cell, roles[i]!.name);
        }
        rows.push(indexes.map((cell) => row.text(cell)));
      });
      yield rows;
    }
  })();
}
