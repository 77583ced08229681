import { featureNames, widthOf } from '#cells';
import type { TableColumn } from '#cells';
import { Forest } from '../forest.js';
import { columnsFault, readingSchema } from '../preparation.js';
import { outputCount } from '../probabilities.js';
import { CLASSES, NUMBERS, RECORD, TEXTS, listOf, optional, wholeNumber } from '../rules.js';
import { treeFault } from '../tree.js';
import type { Tree } from '../tree.js';
import type { Kind, Label } from './kind.js';

/** The model that `gbt` trains. */
export interface GbtResult {
  rows: number;
  /** None for LIBSVM. */
  columns: readonly TableColumn[];
  naValues?: readonly string[];
  /** A column of categories is one feature, and a date is four. */
  features: string[];
  /** Present exactly for LIBSVM, where an absent entry is the number 0. */
  indexBase?: 0 | 1;
  /** Absent if the labels are numbers. */
  classes?: Label[];
  /** The scores before the first tree: one for each class, or just one for numbers and for two classes. */
  base: number[];
  /** They take turns to add to those scores. */
  trees: Tree[];
  /** The summed gain of each feature's splits. */
  importance: number[];
}

export const gbt: Kind<GbtResult> = {
  fields: {
    rows: wholeNumber(1),
    columns: listOf(RECORD),
    naValues: optional(TEXTS),
    features: TEXTS,
    indexBase: optional(wholeNumber(0)),
    classes: optional(CLASSES),
    base: NUMBERS,
    trees: listOf(RECORD),
    importance: NUMBERS,
  },

  conflict(result) {
    const { features, classes, base, trees } = result;
    const fault = columnsFault(result, features, (columns) => featureNames({ columns, codes: true }));
    if (fault) return `"columns" ${fault}`;
    if (classes && classes.length < 2) return '"classes" must have two or more';
    const outputs = classes ? outputCount(classes.length) : 1;
    if (base.length !== outputs) return `"base" must have ${outputs} numbers`;
    const owners = ownersOf(result).map((owner) => result.columns[owner]);
    for (const [t, tree] of trees.entries()) {
      const problem = treeFault(tree, owners);
      if (problem) return `in tree ${t}, ${problem}`;
    }
    return undefined;
  },

  scorer({ columns, naValues, features, classes, base, trees }, schema) {
    const forest = new Forest(base, trees, features.length);
    return {
      task: classes ? 'classify' : 'regress',
      classes,
      schema: readingSchema({ columns, naValues: naValues ?? schema?.naValues, gaps: true }, features, schema),
      outputs: base.length,
      score: (table) => forest.score(table),
    };
  },
};

/** For each feature the position of its column. A LIBSVM feature counts as a column. */
export function ownersOf({ columns, features }: GbtResult): number[] {
  if (columns.length === 0) return features.map((_, j) => j);
  return columns.flatMap((column, i) => Array<number>(widthOf(column)).fill(i));
}
