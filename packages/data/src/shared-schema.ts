import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { TableColumn, TableSchema } from '#cells';
import { FEW_CATEGORIES } from './dense/survey.js';

export interface SchemaCarrier {
  readonly schema: TableSchema;
  /** The schema's columns as deflated JSON, if some have many categories. */
  readonly packedColumns?: Uint8Array;
}

let unpacked: { bytes: Uint8Array; columns: WeakRef<readonly TableColumn[]> } | undefined;

/** How each part carries the schema. A million names would take long to send, and an evaluator would hold each copy. */
export function carriersOf(schema: TableSchema): (part: number) => SchemaCarrier {
  const isLong = ({ categories = [] }: TableColumn) => categories.length > FEW_CATEGORIES;
  if (!schema.columns.some(isLong)) return () => ({ schema });
  const packedColumns = new Uint8Array(deflateRawSync(JSON.stringify(schema.columns), { level: 1 }));
  const columns = schema.columns.map((column) => (isLong(column) ? { ...column, categories: [] } : column));
  return (part) => ({ schema: part === 0 ? schema : { ...schema, columns }, packedColumns });
}

/** The whole schema. The tables of one process share its names, and so the index of them. */
export function schemaOf({ schema, packedColumns: bytes }: SchemaCarrier): TableSchema {
  if (!bytes) return schema;
  let columns = unpacked && Buffer.compare(unpacked.bytes, bytes) === 0 ? unpacked.columns.deref() : undefined;
  if (!columns) {
    columns = JSON.parse(inflateRawSync(bytes).toString()) as TableColumn[];
    unpacked = { bytes, columns: new WeakRef(columns) };
  }
  return { ...schema, columns };
}
