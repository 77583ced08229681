import { InputError } from '#api';
import { quote } from '#cells';
import type { TableSchema } from '#cells';
import type { Model } from '#predict';
import { preparationOf } from '#predict/preparation.js';
import { scorerOf } from '#predict/scorer.js';
import type { Scorer } from '#predict/scorer.js';
import { termsOf } from '../explain/terms.js';
import { Graph } from './graph.js';
import { preparedScores } from './prepared.js';
import type { ElementType } from './proto.js';
import { treeScores } from './trees.js';

const INSTEAD = 'apply it with imru/predict or `imru predict`';

/** The bytes of an ONNX file. Every number in its graph is a double, as in imru. */
export function toOnnx(model: Model): Uint8Array {
  if (model.kind === 'als' || model.kind === 'pagerank') {
    throw refusal(`${model.kind} looks up names, and computes nothing from the columns of a row; ${INSTEAD}`);
  }
  const scorer = scorerOf(model);
  const { schema, classes } = scorer;
  checkNames(schema, classes ? ['prediction', 'probabilities'] : ['prediction']);
  const graph = new Graph(
    schema.columns.map(({ name, categories }) => ({ name, type: categories ? 'string' : 'double', width: 1 })),
  );
  const scores =
    model.kind === 'gbt'
      ? treeScores(graph, model.result, schema)
      : preparedScores(graph, preparationOf(model.result, model.schema as TableSchema), schema, termsOf(model));
  addOutputs(graph, scores, scorer);
  return graph.encode(model.kind, classes ? { classes: JSON.stringify(classes) } : {});
}

function refusal(reason: string): InputError {
  return new InputError(`cannot export this model to ONNX: ${reason}`);
}

function checkNames({ columns }: TableSchema, outputs: readonly string[]): void {
  if (columns.length === 0) {
    throw refusal(`it takes the numbered features of LIBSVM, and an input is a named column; ${INSTEAD}`);
  }
  const taken = new Set(['', ...outputs]);
  for (const { name } of columns) {
    if (taken.has(name)) {
      throw refusal(`each input and output needs a name of its own; rename the column ${quote(name)}, and train again`);
    }
    taken.add(name);
  }
}

function addOutputs(graph: Graph, scores: string, { task, classes, outputs, schema }: Scorer): void {
  if (task === 'regress') return graph.output(scores, { name: 'prediction', type: 'double', width: 1 });
  const labels = classes ?? Array.from({ length: outputs }, (_, cluster) => cluster);
  const shares =
    classes &&
    (outputs === 1
      ? graph.add('Sigmoid', [graph.join([graph.add('Neg', [scores]), scores])])
      : graph.add('Softmax', [scores], { axis: 1 }));
  let best = shares ? graph.add('ArgMax', [shares], { axis: 1 }) : graph.add('ArgMin', [scores], { axis: 1 });
  let failure: string | undefined;
  if (!schema.gaps) {
    // NaN has no class. A graph cannot throw, but a position past the last label makes the runtime fail.
    const isNaN = graph.cast(graph.add('IsNaN', [graph.along('ReduceSum', scores, 1)]), 'double');
    best = graph.add('Add', [best, graph.cast(graph.add('Mul', [isNaN, labels.length]), 'int64')]);
    failure = 'a row lacks a value, and the model was trained without --impute';
  }
  const type: ElementType = labels.every(Number.isSafeInteger)
    ? 'int64'
    : labels.every(Number.isFinite)
      ? 'double'
      : 'string';
  const names = graph.constant({ type, shape: [labels.length], values: labels });
  graph.output(graph.add('Gather', [names, best], {}, failure), { name: 'prediction', type, width: 1 });
  if (shares) graph.output(shares, { name: 'probabilities', type: 'double', width: labels.length });
}
