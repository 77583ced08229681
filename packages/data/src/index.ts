export { featureNames } from '#cells';
export { explainDropped } from './cell.js';
export { encodeRows, mergeSurveys, schemaOfSurvey, surveyRows, tableOfRows } from './memory-rows.js';
export type { RowOptions, RowSurvey } from './memory-rows.js';
export { localContext, readTable } from './read-table.js';
export { loadTable, planTable, sampleTable, scanTable } from './tables.js';
export { writePartition } from './write-partition.js';
export type { PartitionContent, WritePartitionOptions } from './write-partition.js';
export { rowPositions } from './table.js';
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
