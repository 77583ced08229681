import { InputError } from '#api';
import { featureCountOf, list, quote } from '#cells';
import type { TableColumn, TableFormat, TableSchema } from '#cells';
import type { CategorySurvey } from '../categories.js';
import type { Notices } from '../table.js';
import type { Reading } from '../table-writer.js';
import type { ColumnOptions } from './choose-fields.js';
import { columnType, isIdName } from './column-type.js';
import type { Field, Rules } from './fields.js';
import { DECISIVE_VALUES, FEW_CATEGORIES, MAX_CATEGORIES } from './survey.js';
import type { Survey } from './survey.js';

/** A column is an id if nearly every row has a value of its own, in a table that is large enough to tell. */
const ID_SHARE = 0.9;
const MIN_ROWS_FOR_IDS = 20;

/** What the options say of every column, beside what a given schema does. */
export function rulesOf(format: TableFormat, { schema, naValues = [], gaps, infer }: ColumnOptions): Rules {
  const words = [...new Set([...(schema?.naValues ?? []), ...naValues])];
  return {
    format: schema?.format ?? format,
    ...(words.length > 0 && { naValues: words }),
    ...((gaps ?? (infer || schema?.gaps)) && { gaps: true }),
  };
}

/** A given schema, as the options amend it. */
export function amended(schema: TableSchema, options: ColumnOptions): TableSchema {
  const { gaps: _gaps, codes: _codes, ...rest } = schema;
  const changed = { ...rest, ...rulesOf(schema.format, options) };
  if (schema.indexBase !== undefined) return changed;
  const shape = { columns: schema.columns, ...((options.codes ?? schema.codes) && { codes: true as const }) };
  return { ...changed, ...shape, featureCount: featureCountOf(shape) };
}

/** How to read a table of `rows` rows that has been surveyed. */
export function concludeSurvey(
  survey: Survey,
  rows: number,
  options: ColumnOptions,
  logger: Notices,
): Omit<Reading, 'firstRow' | 'rows'> {
  const typed = survey.fields.map((field, i) => {
    const values = survey.values[i];
    if (!values) return field;
    return (
      (field.learn === 'type' && inferType(field, values, rows - survey.skipped, logger)) || {
        ...field,
        ...values.finish(logger),
      }
    );
  });
  const fields = typed.filter((field) => typeof field !== 'string');
  const withRole = (wanted: Field['role']) => fields.filter(({ role }) => role === wanted);
  const [[label], [weight]] = [withRole('label'), withRole('weight')];
  const { schema: known, dropMissing = false, sparse = false } = options;
  const shape = { columns: withRole('feature').map(columnOf), ...(options.codes && { codes: true as const }) };
  if (!known)
    tellOfTypes(
      shape.columns,
      label,
      typed.filter((field) => typeof field === 'string'),
      options,
      logger,
    );
  const schema = known
    ? amended(known, options)
    : {
        ...survey.rules,
        ...shape,
        featureCount: featureCountOf(shape),
        ...(label && { label: labelOf(label) }),
        ...(weight && { weight: weight.name }),
      };
  const keep = withRole('kept').map(({ name }) => name);
  const unused = [...typed.keys()].filter((i) => typeof typed[i] === 'string');
  return {
    schema,
    chosen: !known,
    labelled: label !== undefined,
    dropMissing,
    sparse,
    weight: weight?.name,
    keep,
    unused,
  };
}

/** The field as numbers or dates, or what to say of leaving it out, or nothing if it has categories. */
function inferType(field: Field, values: CategorySurvey, rows: number, logger: Notices): Field | string | undefined {
  const { name, role } = field;
  const { type, count, strays } = columnType(values.texts(), values.typedText || field.text === true);
  if (role === 'label') {
    // The survey stops listing a column's values once they have settled its type, so these cannot be classes.
    if (type === 'dates' && count >= DECISIVE_VALUES)
      throw new InputError(`the label ${quote(name)} holds dates; give a number, such as the days since a fixed date`);
    if (type !== 'empty' && (type !== 'numbers' || count === 2)) return undefined;
  } else {
    if (type === 'empty') return `${name} (empty)`;
    const isUnique = count > MAX_CATEGORIES || (rows >= MIN_ROWS_FOR_IDS && count > ID_SHARE * rows);
    const isWhole = () => values.texts().every((text) => /^\d+$/.test(text));
    if (isUnique && (type === 'categories' || (isIdName(name) && isWhole()))) return `${name} (an id)`;
    if (type === 'categories' || field.text) return undefined;
  }
  if (strays.length > 0)
    logger.warn(`column ${quote(name)} holds ${type}, so ${list(strays.map(quote))} is taken for a missing value`);
  return { name, role, ...(type === 'dates' && { date: true }), ...(strays.length > 0 && { naValues: strays }) };
}

function tellOfTypes(
  columns: TableColumn[],
  label: Field | undefined,
  unused: string[],
  options: ColumnOptions,
  logger: Notices,
): void {
  if (columns.length === 0 && unused.length > 0)
    throw new InputError(`no column is left to use, only ${list(unused)}; --one-hot uses one as categories`);
  const wide =
    !options.codes &&
    !options.sparse &&
    columns.find(({ categories }) => categories && categories.length > FEW_CATEGORIES);
  if (wide)
    throw new InputError(
      `column ${quote(wide.name)} has over ${FEW_CATEGORIES} different values; set \`codes\` or \`sparse\``,
    );
  if (label && options.labels === 'auto') {
    const kind = label.categories
      ? `${label.categories.length} classes: ${list(label.categories.map(String))}`
      : 'numbers';
    logger.warn(`the label ${quote(label.name)} holds ${kind}`);
  }
  if (!options.infer) return;
  const groups = {
    numbers: columns.filter(({ categories, date }) => !categories && !date),
    categories: columns.filter(({ categories }) => categories),
    dates: columns.filter(({ date }) => date),
  };
  const told = Object.entries(groups).filter(([, group]) => group.length > 0);
  logger.warn(`read ${told.map(([type, group]) => `as ${type}: ${list(group.map(({ name }) => name))}`).join('; ')}`);
  if (unused.length > 0) logger.warn(`left out ${list(unused)}; --one-hot uses a column as categories`);
}

function columnOf({ name, categories, text, date, seconds, naValues }: Field): TableColumn {
  return {
    name,
    ...(categories && { categories: categories.map(String) }),
    ...(text && { text }),
    ...(date && { date }),
    ...(seconds && !categories && { seconds }),
    ...(naValues && { naValues }),
  };
}

function labelOf({ categories, ...field }: Field): NonNullable<TableSchema['label']> {
  return { ...columnOf(field), ...(categories && { classes: categories }) };
}
