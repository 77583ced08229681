export { UNSEEN, valueOf } from './categories.js';
export type { Categories } from './categories.js';
export { CellReader, NO_CATEGORY, OBJECTS, spell } from './cell-reader.js';
export type { CellRule, Source, Verdict } from './cell-reader.js';
export { momentOf, writeDate } from './dates.js';
export { list, nameKey, quote } from './names.js';
export {
  POINT,
  isAmbiguous,
  isMissing,
  isNumber,
  isWord,
  numberOf,
  parseNumber,
  readsWith,
  truthOf,
} from './numbers.js';
export type { NumberFormat } from './numbers.js';
export { cellsOf, checkRow, isList, readSparseRow, rowReader } from './rows.js';
export { DATE_PARTS, featureCountOf, featureNames, schemaFault, widthOf } from './schema.js';
export type { TableColumn, TableFormat, TableLabel, TableSchema } from './schema.js';
export { productError } from './product-error.js';
