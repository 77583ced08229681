export { encodeRows } from './encode-rows.js';
export { readTable } from './read-table.js';
export { loadTable, planTable } from './tables.js';
export { writePartition } from './write-partition.js';
export type { PartitionContent, WritePartitionOptions } from './write-partition.js';
export { featureNames } from './table.js';
export type {
  DenseTable,
  SparseTable,
  Table,
  TableColumn,
  TableFormat,
  TableLabel,
  TableOptions,
  TablePart,
  TableSchema,
} from './table.js';
export { loadGraph, planGraph } from './graph/graph.js';
export type { Graph, GraphPart } from './graph/graph.js';
export type { GraphOptions } from './graph/layout.js';
export { NameIndex } from './lists/name-index.js';
export { readNameRows } from './lists/name-rows.js';
export type { RatingsOptions } from './ratings/layout.js';
export { loadRatings, planRatings } from './ratings/ratings.js';
export type { Ratings, RatingsPart } from './ratings/ratings.js';
