// The scores of linear, logistic and k-means models. Each is a sum with a term for each feature.
import type { TableSchema } from '#cells';
import { spansOf } from '#predict/preparation.js';
import type { Preparation, Span } from '#predict/preparation.js';
import type { Terms } from '../explain/terms.js';
import { codesOf, numbersOf } from './columns.js';
import { doubles } from './graph.js';
import type { Graph } from './graph.js';

export function preparedScores(graph: Graph, preparation: Preparation, schema: TableSchema, terms: Terms): string {
  const spans = spansOf(preparation.columns);
  const numeric = spans.filter(({ column }) => !column.categories);
  const sums = spans
    .filter(({ column }) => column.categories)
    .map((span) => {
      const table = doubles(sumsByCode(span, preparation, terms), [
        span.column.categories!.length + 2,
        terms.rows.length,
      ]);
      return graph.add('Flatten', [graph.add('Gather', [graph.constant(table), codesOf(graph, span.column, schema)])]);
    });
  if (numeric.length > 0) sums.push(sumOfNumbers(graph, numeric, preparation, schema, terms));
  return [...sums, graph.constant(doubles(terms.base))].reduce((total, sum) => graph.add('Add', [total, sum]));
}

/** What a column adds to each score, for each of its codes. A look-up spares the graph a feature for each category. */
function sumsByCode({ column, first, end }: Span, { gaps, scales }: Preparation, { rows, term }: Terms): number[] {
  const unset = rows.map((row) => row.slice(first, end).reduce((sum, weight) => sum + term(weight, 0), 0));
  const withSet = (j: number) =>
    rows.map((row, k) => unset[k]! - term(row[j]!, 0) + term(row[j]!, 1 / (scales?.[j] ?? 1)));
  const gap = gaps ? (column.flagged ? withSet(end - 1) : unset) : unset.map(() => NaN);
  return [...column.categories!.flatMap((_, code) => withSet(first + code)), ...unset, ...gap];
}

function sumOfNumbers(
  graph: Graph,
  spans: readonly Span[],
  { gaps, centers, scales }: Preparation,
  schema: TableSchema,
  { rows, isDistance }: Terms,
): string {
  const features = spans.flatMap(({ first, end }) => Array.from({ length: end - first }, (_, j) => first + j));
  const pick = (numbers: readonly number[]) => features.map((j) => numbers[j]!);
  let values = graph.join(
    spans.flatMap(({ column }) => {
      const parts = numbersOf(graph, column, schema);
      const isGap = gaps || column.flagged ? graph.add('IsNaN', [parts[0]!]) : '';
      const filled = gaps ? parts.map((part, i) => graph.add('Where', [isGap, column.fill![i]!, part])) : parts;
      return column.flagged ? [...filled, graph.cast(isGap, 'double')] : filled;
    }),
  );
  if (centers && scales) {
    const centred = graph.add('Sub', [values, graph.constant(doubles(pick(centers)))]);
    values = graph.add('Div', [centred, graph.constant(doubles(pick(scales)))]);
  }
  if (!isDistance) {
    const weights = features.flatMap((j) => rows.map((row) => row[j]!));
    return graph.add('MatMul', [values, graph.constant(doubles(weights, [features.length, rows.length]))]);
  }
  const points = graph.constant(doubles(rows.flatMap(pick), [rows.length, features.length]));
  const offsets = graph.add('Sub', [graph.along('Unsqueeze', values, 1), points]);
  return graph.along('ReduceSum', graph.add('Mul', [offsets, offsets]), 2, { keepdims: 0 });
}
