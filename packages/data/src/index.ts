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
