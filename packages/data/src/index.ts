export { loadCsv as loadTable } from './csv/load.js';
export { planCsv as planTable } from './csv/plan.js';
export type { Table, TableOptions, TablePart } from './table.js';
export { writePartition } from './write-partition.js';
export type { PartitionContent, WritePartitionOptions } from './write-partition.js';
