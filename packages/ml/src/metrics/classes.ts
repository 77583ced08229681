import { InputError, sum } from '#api';
import type { Metrics } from '#api';
import { bestOf, probabilitiesOf } from '#predict/probabilities.js';
import { listNames } from '../table/features.js';
import type { Label } from '../table/features.js';
import { ExactSum, addParts, totalOf } from './exact-sum.js';
import { rocOf } from './points.js';
import { areasOf, mergeRankings, rankingOf } from './ranking.js';
import type { Ranking } from './ranking.js';
import type { Confusion, Verdict } from './verdict.js';

export interface ScoredClasses {
  /** Raw scores, row after row. Two classes have one output, the log-odds of the second. */
  scores: Float64Array;
  outputs: number;
  /** Each row's position in the model's classes, or -1. */
  truths: ArrayLike<number>;
  weights?: ArrayLike<number> | undefined;
  /** How the labels that are -1 are spelled. */
  otherLabels?: readonly Label[] | undefined;
}

export interface ClassMeasure {
  kind: 'classes';
  /** Expansions, over the rows whose class the model has. */
  loss: number[];
  weight: number[];
  counts: {
    rows: number;
    unknownRows: number;
    unknownWeight: number;
    /** The weight of each true class, and of its rows that were predicted right. */
    truths: Float64Array;
    hits: Float64Array;
    confusion: Float64Array | undefined;
  };
  otherLabels: Label[];
  ranking: Ranking | undefined;
}

/** Every partition sends the square of this. */
const MAX_CONFUSED = 256;
const MAX_OTHER_LABELS = 20;

export function measureClasses(scored: ScoredClasses, { brief = false } = {}): ClassMeasure {
  const { scores, outputs, truths, weights, otherLabels = [] } = scored;
  const [rows, width] = [truths.length, Math.max(2, outputs)];
  const probabilities = probabilitiesOf(scores, outputs);
  const [loss, known] = [new ExactSum(), new ExactSum()];
  const confusion = width <= MAX_CONFUSED ? new Float64Array(width * width) : undefined;
  const [byTruth, hits] = [new Float64Array(width), new Float64Array(width)];
  let [unknownRows, unknownWeight] = [0, 0];
  for (let row = 0, at = 0; row < rows; row++, at += width) {
    const truth = truths[row]!;
    const weight = weights ? weights[row]! : 1;
    if (truth < 0) {
      unknownRows++;
      unknownWeight += weight;
      continue;
    }
    const predicted = bestOf(probabilities, at, width, 1);
    // As in scikit-learn, a row that the model rules out costs 36, and not infinity.
    loss.add(-weight * Math.log(Math.max(probabilities[at + truth]!, Number.EPSILON)));
    known.add(weight);
    byTruth[truth]! += weight;
    if (predicted === truth) hits[truth]! += weight;
    if (confusion) confusion[truth * width + predicted]! += weight;
  }
  return {
    kind: 'classes',
    loss: loss.parts,
    weight: known.parts,
    counts: { rows, unknownRows, unknownWeight, truths: byTruth, hits, confusion },
    otherLabels: otherLabels.slice(0, MAX_OTHER_LABELS),
    ranking: width === 2 && !brief ? rankingOf(seconds(probabilities), truths, weights) : undefined,
  };
}

function seconds(pairs: Float64Array): Float64Array {
  const values = new Float64Array(pairs.length / 2);
  for (let i = 0; i < values.length; i++) values[i] = pairs[2 * i + 1]!;
  return values;
}

export function mergeClassMeasures(left: ClassMeasure, right: ClassMeasure): ClassMeasure {
  return {
    kind: 'classes',
    loss: addParts(left.loss, right.loss),
    weight: addParts(left.weight, right.weight),
    counts: sum(left.counts, right.counts),
    otherLabels: [...new Set([...left.otherLabels, ...right.otherLabels])].slice(0, MAX_OTHER_LABELS),
    ranking: left.ranking && right.ranking && mergeRankings(left.ranking, right.ranking),
  };
}

export function judgeClasses(measure: ClassMeasure, classes: readonly Label[]): Verdict {
  const { rows, unknownRows, unknownWeight, truths, hits, confusion } = measure.counts;
  if (unknownRows === rows) throw noClassMatches(measure.otherLabels, classes);
  const known = totalOf(measure.weight);
  const loss = totalOf(measure.loss) / known;
  const present = [...truths.keys()].filter((k) => truths[k]! > 0);
  const over = (term: (k: number) => number) => present.reduce((total, k) => total + term(k), 0);
  // Each other label is a class that is never predicted.
  const classCount = present.length + (unknownWeight > 0 ? Math.max(1, measure.otherLabels.length) : 0);
  const areas = measure.ranking && areasOf(measure.ranking);
  const metrics: Metrics = {
    logLoss: loss,
    accuracy: over((k) => hits[k]!) / (over((k) => truths[k]!) + unknownWeight),
    balancedAccuracy: over((k) => hits[k]! / truths[k]!) / classCount,
    ...areas,
  };
  const commonest = present.reduce((best, k) => (truths[k]! > truths[best]! ? k : best), 0);
  const baseline: Metrics = {
    logLoss: over((k) => (truths[k]! / known) * Math.log(known / truths[k]!)),
    accuracy: truths[commonest]! / (known + unknownWeight),
    balancedAccuracy: 1 / classCount,
    ...(areas && { auc: 0.5, averagePrecision: truths[1]! / known }),
  };
  return {
    rows,
    loss,
    metrics,
    baseline: { answer: classes[commonest]!, metrics: baseline },
    ...(confusion && { confusion: tabulate(confusion, classes) }),
    ...(areas && { rocs: [rocOf(measure.ranking!)] }),
    ...(unknownRows > 0 && { unknownRows }),
  };
}

function tabulate(cells: Float64Array, classes: readonly Label[]): Confusion {
  const width = classes.length;
  return { classes: [...classes], counts: classes.map((_, k) => [...cells.subarray(k * width, (k + 1) * width)]) };
}

function noClassMatches(others: readonly Label[], classes: readonly Label[]): InputError {
  const found = others.length > 0 ? `they are ${listNames(others)}, and` : '';
  return new InputError(
    `no held-out label is a class of the model: ${found} the model's classes are ${listNames(classes)}; ` +
      'rewrite the held-out labels as the model spells them, or check that they come from the right column',
  );
}
