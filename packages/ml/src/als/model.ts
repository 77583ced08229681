import { InputError } from '#api';
import { readNameRows } from '#data';
import type { RatingsPart } from '#data';
import type { ModelKind, Stored } from '../model/kind.js';
import { lookUp, toName } from '../names/by-name.js';
import type { Name } from '../names/by-name.js';
import { NOT_NEGATIVE, NUMBER, wholeNumber } from '../schema.js';
import { FACTORS } from './params.js';
import type { AlsResult } from './update.js';

/** `[user, item]`, or a record with `user` and `item` or with the columns of the training file. */
export type AlsRow = readonly Name[] | Readonly<Record<string, unknown>>;

export const alsModel: ModelKind<Omit<AlsResult, 'userBiases' | 'itemBiases'>, AlsRow, number> = {
  fields: { rows: wholeNumber(1), l2: NOT_NEGATIVE, mean: NUMBER, rmse: NOT_NEGATIVE, users: FACTORS, items: FACTORS },

  conflict({ users, items }) {
    const ranks = new Set([...Object.values(users), ...Object.values(items)].map(({ length }) => length));
    return ranks.size === 1 ? undefined : 'every user and item must have the same number of factors';
  },

  predictor: (model) => (rows) =>
    rows.map((row, i) => {
      if (typeof row !== 'object' || row === null) throw new InputError(`rows[${i}] must be [user, item]`);
      const [user, item] = ['user', 'item'].map((role, j) => {
        const fields = row as Readonly<Record<string, unknown>>;
        const value = Array.isArray(row) ? fields[j] : (lookUp(fields, columnsOf(model)?.[j] ?? role) ?? fields[role]);
        return toName(value, () => `the ${role} of rows[${i}]`);
      });
      return rate(model.result, user!, item!) ?? model.result.mean;
    }),

  async predictFiles(model, options, context) {
    const { result } = model;
    const isName = (name: string) => Object.hasOwn(result.users, name) || Object.hasOwn(result.items, name);
    const reading = { ...options, files: options.file, of: 'ratings', earlier: columnsOf(model), isName } as const;
    const batches = await readNameRows(reading, context);
    async function* lines() {
      let unknown = 0;
      for await (const rows of batches) {
        const ratings = rows.map(([user, item]) => rate(result, user!, item!));
        unknown += rows.filter((names, i) => ratings[i] === undefined && !names.includes('')).length;
        yield rows.map((names, i) => [...names, names.includes('') ? undefined : (ratings[i] ?? result.mean)]);
      }
      if (unknown > 0) context.logger.warn(`gave the mean rating to rows with an unknown user or item: ${unknown}`);
    }
    return { columns: ['user', 'item', 'prediction'], batches: lines() };
  },
};

function columnsOf({ schema }: Stored<AlsResult>): readonly string[] | undefined {
  const columns = (schema as RatingsPart['schema'] | undefined)?.columns;
  return Array.isArray(columns) ? columns.map(String) : undefined;
}

function rate({ users, items }: AlsResult, user: string, item: string): number | undefined {
  const [ours, theirs] = [lookUp(users, user), lookUp(items, item)];
  return ours && theirs && ours.reduce((total, factor, j) => total + factor * theirs[j]!, 0);
}
