import { InputError } from '#api/errors.js';
import { lookUp, toName } from '../names.js';
import { NOT_NEGATIVE, NUMBER, NUMBERS, optional, recordOf, wholeNumber } from '../rules.js';
import type { Kind } from './kind.js';

/** The model that `als` trains. */
export interface AlsResult {
  rows: number;
  /** The penalty at the end. */
  l2: number;
  /** The mean rating, which is the prediction for an unknown user or item. */
  mean: number;
  /** The root of the mean squared error on the training rows. */
  rmse: number;
  /** Factors by name. A rating is predicted by the dot product of its user's and its item's. */
  users: Record<string, number[]>;
  items: Record<string, number[]>;
  /** With `biases`, a prediction is the mean, plus the user's and the item's bias, plus that product. */
  userBiases?: Record<string, number>;
  itemBiases?: Record<string, number>;
}

/**
 * A pair to predict the rating of. `[user, item]`, or a record with `user` and `item` or with the columns of the
 * training file.
 */
export type AlsRow = object;

const FACTORS = recordOf(NUMBERS);
const BIASES = optional(recordOf(NUMBER));

export const als: Kind<AlsResult, object> = {
  fields: {
    rows: wholeNumber(1),
    l2: NOT_NEGATIVE,
    mean: NUMBER,
    rmse: NOT_NEGATIVE,
    users: FACTORS,
    items: FACTORS,
    userBiases: BIASES,
    itemBiases: BIASES,
  },

  conflict({ users, items, userBiases, itemBiases }) {
    const ranks = new Set([...Object.values(users), ...Object.values(items)].map(({ length }) => length));
    if (ranks.size !== 1) return 'every user and item must have the same number of factors';
    const covers = (biases: object | undefined, factors: object) =>
      biases && Object.keys(factors).every((name) => Object.hasOwn(biases, name));
    const isWhole = !(userBiases ?? itemBiases) || (covers(userBiases, users) && covers(itemBiases, items));
    return isWhole ? undefined : 'every user and item must have a bias, or none';
  },

  predict(result, schema, row, index) {
    if (typeof row !== 'object' || row === null) throw new InputError(`rows[${index}] must be [user, item]`);
    const fields = row as Readonly<Record<string, unknown>>;
    const [user, item] = ['user', 'item'].map((role, j) => {
      const value = Array.isArray(row) ? fields[j] : (lookUp(fields, columnsOf(schema)?.[j] ?? role) ?? fields[role]);
      return toName(value, () => `the ${role} of rows[${index}]`);
    });
    return rate(result, user!, item!);
  },
};

/** The training file's columns of users and of items. */
export function columnsOf(schema: object | undefined): readonly string[] | undefined {
  const { columns } = Object(schema) as { columns?: unknown };
  return Array.isArray(columns) && columns.every((name) => typeof name === 'string') ? columns : undefined;
}

export function knows({ users, items }: AlsResult, user: string, item: string): boolean {
  return Object.hasOwn(users, user) && Object.hasOwn(items, item);
}

export function rate({ mean, users, items, userBiases, itemBiases }: AlsResult, user: string, item: string): number {
  const [ours, theirs] = [lookUp(users, user), lookUp(items, item)];
  const product = ours && theirs && ours.reduce((total, factor, j) => total + factor * theirs[j]!, 0);
  if (!userBiases || !itemBiases) return product ?? mean;
  return mean + (lookUp(userBiases, user) ?? 0) + (lookUp(itemBiases, item) ?? 0) + (product ?? 0);
}
