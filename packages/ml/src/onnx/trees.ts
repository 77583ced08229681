import type { TableSchema } from '#cells';
import type { GbtResult, Tree } from '#predict';
import { codesOf, numbersOf } from './columns.js';
import { doubles } from './graph.js';
import type { Graph } from './graph.js';
import type { Attribute } from './proto.js';

const BRANCH_LEQ = 0;
const BRANCH_MEMBER = 6;
/** Added to every code. ONNX Runtime 1.24 unrolls a set of numbers below 32, which makes loading 30 times slower. */
const CODE_OFFSET = 64;

/**
 * `TreeEnsemble` keeps thresholds, leaves and sums in doubles. The older `TreeEnsembleRegressor` gives float32, which
 * is off by more than 1e-5 once a prediction passes a few hundred.
 */
export function treeScores(graph: Graph, { columns, base, trees }: GbtResult, schema: TableSchema): string {
  const features = columns.flatMap((column) =>
    column.categories
      ? graph.add('Add', [graph.cast(codesOf(graph, column, schema), 'double'), CODE_OFFSET])
      : numbersOf(graph, column, schema),
  );
  const sums = graph.add('TreeEnsemble', [graph.join(features)], attributesOf(trees, base.length));
  return graph.add('Add', [sums, graph.constant(doubles(base))]);
}

function attributesOf(trees: readonly Tree[], outputs: number): Record<string, Attribute> {
  const splits: { tree: Tree; node: number; places: readonly number[] }[] = [];
  const leaves: { value: number; output: number }[] = [];
  const roots = (trees.length > 0 ? trees : [stump(0)]).map((given, t) => {
    const tree = given.feature[0]! < 0 ? stump(given.value[0]!) : given;
    // Splits and leaves are numbered apart.
    const places: number[] = [];
    tree.feature.forEach((feature, node) => {
      const count =
        feature < 0
          ? leaves.push({ value: tree.value[node]!, output: t % outputs })
          : splits.push({ tree, node, places });
      places.push(count - 1);
    });
    return places[0]!;
  });
  const each = (pick: (tree: Tree, node: number, places: readonly number[]) => number) =>
    splits.map(({ tree, node, places }) => pick(tree, node, places));
  // A set may not be empty, so it gets a number that no code has. NaN ends each.
  const members = splits.flatMap(({ tree, node }) => {
    const set = tree.categories[node];
    return set ? [...(set.length > 0 ? set : [-1]).map((code) => code + CODE_OFFSET), NaN] : [];
  });
  const modes = each((tree, node) => (tree.categories[node] ? BRANCH_MEMBER : BRANCH_LEQ));
  return {
    n_targets: outputs,
    tree_roots: { ints: roots },
    nodes_featureids: { ints: each((tree, node) => tree.feature[node]!) },
    nodes_modes: { type: 'uint8', shape: [modes.length], values: modes },
    nodes_splits: doubles(each((tree, node) => tree.threshold[node]!)),
    nodes_missing_value_tracks_true: { ints: each((tree, node) => tree.missingLeft[node]!) },
    nodes_truenodeids: { ints: each((tree, node, places) => places[tree.left[node]!]!) },
    nodes_trueleafs: { ints: each((tree, node) => Number(tree.feature[tree.left[node]!]! < 0)) },
    nodes_falsenodeids: { ints: each((tree, node, places) => places[tree.right[node]!]!) },
    nodes_falseleafs: { ints: each((tree, node) => Number(tree.feature[tree.right[node]!]! < 0)) },
    leaf_targetids: { ints: leaves.map(({ output }) => output) },
    leaf_weights: doubles(leaves.map(({ value }) => value)),
    ...(members.length > 0 && { membership_values: doubles(members) }),
  };
}

/** The operator needs a tree, and a split at each root. Both sides of this one give `value`. */
function stump(value: number): Tree {
  return {
    feature: [0, -1, -1],
    threshold: [0, 0, 0],
    missingLeft: [0, 0, 0],
    categories: [null, null, null],
    left: [1, -1, -1],
    right: [2, -1, -1],
    value: [0, value, value],
    cover: [2, 1, 1],
  };
}
