import { InputError } from '#api';
import type { Context, PlanContext } from '#api';
import { planTable, scanTable } from '#data';
import type { TableLabel, TablePart } from '#data';
import { bestOf } from '#predict/probabilities.js';
import type { Scorer } from '#predict/scorer.js';
import { measureClasses, measureNumbers } from '../metrics/index.js';
import type { EvaluateParams } from './params.js';
import type { Scored } from './scored.js';

export function planTableParts(scorer: Scorer, context: PlanContext<EvaluateParams>): Promise<TablePart[]> {
  const { model, file, columns, label, ...options } = context.params;
  if (columns) throw new InputError('this model finds its columns by name; leave --columns out');
  const { schema, task, classes } = scorer;
  const files = [file].flat();
  if (task === 'cluster') return planTable({ ...options, files, schema, weighted: true }, context);

  const name = schema.label?.name ?? label ?? (schema.format === 'libsvm' ? 'label' : undefined);
  if (name === undefined) throw new InputError(`${model} does not say which column it predicts; name it with --label`);
  // The training files may have had a class that the model lacks, in rows that were dropped or held out.
  const known = { ...schema.label, name, classes } as TableLabel;
  const labels = task === 'classify' ? 'classes' : 'numbers';
  return planTable({ ...options, files, label, labels, schema: { ...schema, label: known } }, context);
}

/** Keeps the rows' scores, and not their features. */
export async function scoreTablePart(scorer: Scorer, part: TablePart, context: Context): Promise<Scored> {
  const { task } = scorer;
  const outputs = task === 'cluster' ? 1 : scorer.outputs;
  const scores = new Float64Array(part.rows * outputs);
  const [labels, weights] = [new Float64Array(part.rows), new Float64Array(part.rows).fill(1)];
  const [otherLabels, droppedBy] = [new Set<string>(), new Map<string, number>()];
  const counts = { rows: 0, dropped: 0, strangers: 0 };
  await scanTable(part, context, (batch) => {
    const raw = scorer.score(batch);
    if (raw.some(Number.isNaN)) throw new InputError('a row has numbers that are too large to score; correct it');
    scores.set(task === 'cluster' ? leastOf(raw, scorer.outputs) : raw, counts.rows * outputs);
    labels.set(batch.labels ?? [], counts.rows);
    weights.set(batch.weights ?? [], counts.rows);
    for (const label of batch.otherLabels ?? []) otherLabels.add(label);
    for (const [column, rows] of batch.droppedBy) droppedBy.set(column, (droppedBy.get(column) ?? 0) + rows);
    counts.rows += batch.rows;
    counts.dropped += batch.dropped;
  });

  const { rows } = counts;
  const [raw, truths] = [scores.subarray(0, rows * outputs), labels.subarray(0, rows)];
  const shared = { counts, droppedBy: [...droppedBy] };
  if (task === 'regress') return { ...shared, measure: measureNumbers({ predictions: raw, labels: truths, weights }) };
  if (task === 'classify') {
    return {
      ...shared,
      measure: measureClasses({ scores: raw, outputs, truths, weights, otherLabels: [...otherLabels] }),
    };
  }
  const weight = raw.reduce((total, _, row) => total + weights[row]!, 0);
  const inertia = raw.reduce((total, distance, row) => total + weights[row]! * distance, 0);
  return { ...shared, distances: { weight, inertia } };
}

function leastOf(distances: Float64Array, k: number): Float64Array {
  return new Float64Array(distances.length / k).map(
    (_, row) => distances[row * k + bestOf(distances, row * k, k, -1)]!,
  );
}
