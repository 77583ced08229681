import { CellReader, NO_CATEGORY, OBJECTS } from '#cells';
import type { TableColumn, TableSchema } from '#cells';
import type { Graph } from './graph.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
/** From 1 March of the year 0 to 1970. */
const EPOCH_DAYS = 719_468;
const DAYS_IN_400_YEARS = 146_097;

/** A column's categories as integers. Past the last category comes the code of an unseen one, and then that of a gap. */
export function codesOf(graph: Graph, column: TableColumn, schema: TableSchema): string {
  const { name, categories = [], naValues = [] } = column;
  const reader = new CellReader(column, schema);
  const keys = [...new Set([...categories, '', ...NO_CATEGORY, ...naValues, ...(schema.naValues ?? [])])];
  const code = new Float64Array(1);
  const codes = keys.map((key) => {
    if (reader.read(key, OBJECTS, code, 0) !== 'read') return categories.length + 1;
    return code[0]! < 0 ? categories.length : code[0]!;
  });
  return graph.add('LabelEncoder', [name], {
    keys_strings: { strings: keys },
    values_int64s: { ints: codes },
    default_int64: categories.length,
  });
}

/** The values of a column of numbers or of dates, which are NaN in a gap. */
export function numbersOf(graph: Graph, column: TableColumn, schema: TableSchema): string[] {
  const value = new CellReader(column, schema).naNumbers.reduce(
    (tensor, missing) => graph.add('Where', [graph.add('Equal', [tensor, missing]), NaN, tensor]),
    column.name,
  );
  return column.date ? [value, ...datePartsOf(graph, value)] : [value];
}

/** The month, weekday and hour, in UTC, of seconds since 1970. */
function datePartsOf(graph: Graph, seconds: string): string[] {
  const plus = (a: string, b: string | number) => graph.add('Add', [a, b]);
  const minus = (a: string, b: string) => graph.add('Sub', [a, b]);
  const times = (a: string, b: number) => graph.add('Mul', [a, b]);
  const over = (a: string, b: number) => graph.add('Floor', [graph.add('Div', [a, b])]);
  const modulo = (a: string, b: number) => minus(a, times(over(a, b), b));

  const whole = graph.add('Floor', [seconds]);
  const days = over(whole, DAY);
  // The calendar repeats every 400 years. With years that start in March, a leap day is a year's last.
  const day = modulo(plus(days, EPOCH_DAYS), DAYS_IN_400_YEARS);
  const leapDays = plus(minus(over(day, 1460), over(day, 36_524)), over(day, DAYS_IN_400_YEARS - 1));
  const year = over(minus(day, leapDays), 365);
  const dayOfYear = minus(day, minus(plus(times(year, 365), over(year, 4)), over(year, 100)));
  // From March on, every five months have 153 days.
  const sinceMarch = over(plus(times(dayOfYear, 5), 2), 153);
  return [plus(modulo(plus(sinceMarch, 2), 12), 1), modulo(plus(days, 3), 7), over(modulo(whole, DAY), HOUR)];
}
