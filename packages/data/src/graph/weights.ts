import { InputError } from '#api';
import { isMissing, isWord, numberOf, quote } from '#cells';
import type { NumberFormat } from '#cells';
import { textOf } from '../cell.js';
import { isNumeric, namedColumns } from '../columns.js';
import type { OpenFile } from '../dense/reader.js';
import { hasNames, isWeight } from '../lists/choose-columns.js';
import type { Matrix } from '../lists/matrix-market.js';

const NO_WEIGHT = /(^|[^a-z])(id|key|index|time|timestamp|ts|date|year|directed)$/i;

function isAttributes(cell: unknown): cell is string {
  return typeof cell === 'string' && /^\{['}]/.test(cell);
}

function givesWeights({ values, mirror }: Matrix): boolean {
  return values === 1 && mirror >= 0;
}

export function weightColumn({ path, columns, text }: OpenFile, matrix: Matrix | undefined, weight: string): number {
  if (matrix && !givesWeights(matrix)) {
    const kind = matrix.values === 0 ? 'a pattern, with no values' : matrix.values === 2 ? 'complex' : 'skew-symmetric';
    throw new InputError(`${path} cannot give weights, since its matrix is ${kind}; leave out --weight`);
  }
  const attributes = text?.rows.map(({ cells }) => cells[2]).filter(isAttributes) ?? [];
  if (attributes.length > 0 && weight !== '3' && !attributes.some((cell) => cell.includes(`'${weight}':`))) {
    throw new InputError(`${path}: none of the first edges has the attribute ${quote(weight)}; correct --weight`);
  }
  // Where nothing is named, the weight is the third cell.
  const isThird = attributes.length > 0 || (text && !text.names && /^weights?$/i.test(weight));
  return namedColumns(path, columns, [isThird && columns.length > 2 ? '3' : weight])[0]!.index;
}

/** What to say of weights that the file may have, and that are not used. */
export function unusedWeights(
  file: OpenFile,
  matrix: Matrix | undefined,
  indexes: readonly number[],
): string | undefined {
  const { path, columns, text } = file;
  const notice = (what: string) => `${path}: ${what} not used, so all edges weigh the same`;
  const advice = (flag: string) =>
    `; set --weight ${/^[\w.-]+$/.test(flag) ? flag : JSON.stringify(flag)} to weigh them`;
  if (matrix && !givesWeights(matrix)) return matrix.values > 0 ? notice('the values are') : undefined;
  if (hasNames(file)) {
    const spare = columns.filter(({ index }) => !indexes.includes(index) && text?.names?.[index] !== '');
    const column = spare.find(isWeight) ?? spare.find((other) => isNumeric(other) && !NO_WEIGHT.test(other.name));
    return column && notice(`the column ${quote(column.name)} is`) + advice(column.name);
  }
  const third = text!.rows.map(({ cells }) => cells[2]).find((cell = '') => /^[-+\d.]|^\{.*'weight':/.test(cell));
  if (third === undefined || indexes.includes(2)) return undefined;
  return notice('the third cells are') + advice(isAttributes(third) ? 'weight' : '3');
}

/** The weight in a cell, or what is wrong with it. */
export function weightIn(cell: unknown, key: string, format: NumberFormat): number | string {
  const given = isAttributes(cell) ? attributeIn(cell, key) : cell;
  const value = numberOf(given, format);
  if (value >= 0) return value;
  if (value < 0) return `a weight cannot be negative, as ${value} is; correct it`;
  return isMissing(textOf(given))
    ? 'the weight is missing; fill it in'
    : `${quote(textOf(given))} is not a number; correct it`;
}

/** A third cell that nothing names must be a weight, or else the row is no edge. */
export function checkUnusedWeight(cell: unknown): number | string {
  if (typeof cell !== 'string' || isAttributes(cell) || !isWord(cell)) return 1;
  return `${quote(cell)} is not a weight; set --format adjacency if it is a neighbour, or --columns 1,2 to ignore it`;
}

/** As in NetworkX, an edge without the attribute weighs 1. */
function attributeIn(attributes: string, key: string): string {
  const entries = attributes.matchAll(/'([^']*)': (?:np\.\w+\()?('[^']*'|[^,})]*)/g);
  return [...entries].find(([, name]) => name === (key === '3' ? 'weight' : key))?.[2] ?? '1';
}
