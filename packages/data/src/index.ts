export { loadCsv as loadTable } from './csv/load.js';
export { planCsv as planTable } from './csv/plan.js';
export type { Table, TableOptions, TablePart } from './table.js';
