import type { InputError } from '#api';
import { isList } from '#cells';
import type { TableParams } from './params.js';

/** In-memory data of any shape, flattened. A cell that is no number is NaN. */
interface Flat {
  features: readonly string[];
  featureCount: number;
  rows: number;
  values: Float64Array;
  sparse?: { offsets: Uint32Array; indices: Uint32Array };
  labels: ArrayLike<unknown> | undefined;
}

type Refuse = (problem: string) => InputError;
type Fields = Record<string, unknown>;

const SHAPES =
  'must be an array of rows, { rows, labels }, { features, values } with the names and a Float64Array of whole rows, ' +
  'or { featureCount, offsets, indices, values } for sparse rows';

export function fieldsOf(data: unknown): Fields {
  return Array.isArray(data) ? { rows: data } : (Object(data) as Fields);
}

export function readShape(data: unknown, params: TableParams, refuse: Refuse): Flat {
  const fields = fieldsOf(data);
  const { rows, features, values } = fields;
  const labels = isList(fields.labels) ? fields.labels : undefined;
  if (Array.isArray(rows)) return fromRows(rows, labels, params, refuse);
  if (!(values instanceof Float64Array)) throw refuse(SHAPES);
  if (fields.offsets) return { ...fromSparse(fields, values, refuse), features: [], values, labels };
  const named = Array.isArray(features) && features.every((name) => typeof name === 'string');
  if (!named || values.length % features.length !== 0) throw refuse(SHAPES);
  return { features, featureCount: features.length, rows: values.length / features.length, values, labels };
}

/** `columns` selects from rows that are objects, and names the values of rows that are arrays. */
function fromRows(rows: unknown[], labels: Flat['labels'], params: TableParams, refuse: Refuse): Flat {
  const listed = isList(rows[0]);
  if (!rows.every((row) => typeof row === 'object' && row !== null && isList(row) === listed)) throw refuse(SHAPES);
  const first = Object.keys(rows[0] ?? {});
  const names = params.columns ?? (listed ? first.map((_, j) => `column${j + 1}`) : first);
  // A whole number that is no column's name is a position, from 1.
  const all = listed ? names : first;
  const label =
    params.label === undefined || all.includes(params.label)
      ? params.label
      : (all[Number(params.label) - 1] ?? params.label);
  const odd = listed ? (rows as unknown[][]).findIndex((row) => row.length !== names.length || row.length === 0) : -1;
  if (odd >= 0)
    throw refuse(`has ${(rows[odd] as unknown[]).length} values in row ${odd}, and needs ${names.length || 'some'}`);

  const keyOf = (name: string) => (listed ? names.indexOf(name) : name);
  const features = names.filter((name) => name !== label);
  const keys = features.map(keyOf);
  const values = new Float64Array(rows.length * keys.length);
  (rows as Fields[]).forEach((row, i) => {
    // Left to itself, a typed array would turn null into 0.
    keys.forEach((key, j) => (values[i * keys.length + j] = typeof row[key] === 'number' ? row[key] : NaN));
  });
  if (label !== undefined && !labels) {
    const key = keyOf(label);
    if (key === -1 && rows.length > 0) throw refuse(`has no column "${label}"; name its values with \`columns\``);
    labels = (rows as Fields[]).map((row) => row[key]);
  }
  return { features, featureCount: features.length, rows: rows.length, values, labels };
}

function fromSparse({ featureCount, offsets, indices }: Fields, values: Float64Array, refuse: Refuse) {
  const typed = offsets instanceof Uint32Array && indices instanceof Uint32Array;
  if (!typed || typeof featureCount !== 'number' || !Number.isInteger(featureCount)) {
    throw refuse('needs a whole featureCount, and offsets and indices that are Uint32Arrays');
  }
  if (offsets[0] !== 0 || offsets.at(-1) !== values.length || indices.length !== values.length) {
    throw refuse(`needs an index for each of its ${values.length} values, and offsets from 0 to that number`);
  }
  for (let row = 0; row < offsets.length - 1; row++) {
    const own = indices.subarray(offsets[row], offsets[row + 1]);
    if (offsets[row]! > offsets[row + 1]! || own.some((index, i) => index >= (own[i + 1] ?? featureCount))) {
      throw refuse(`needs rising offsets, and rising indices below featureCount, in row ${row}`);
    }
  }
  return { featureCount, rows: offsets.length - 1, sparse: { offsets, indices } };
}
