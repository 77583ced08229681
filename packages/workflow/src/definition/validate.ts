import { z } from 'zod';
import { CodedError } from '#api/errors.js';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import { describeValue, isRecord } from '#api/values.js';
import type { Fields } from '#api/values.js';
import { refuse } from './source.js';
import type { Source } from './source.js';

const MAX_PROBLEMS_SHOWN = 10;

/** The messages of a field that must be `wanted`. */
export function mustBe(wanted: string) {
  const shown = (value: unknown): string => {
    if (value === null) return 'empty';
    if (typeof value === 'string') return JSON.stringify(value.slice(0, 60));
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : describeValue(value);
  };
  return {
    error: ({ input }: { input?: unknown }) =>
      input === undefined ? `is required; give ${wanted}` : `must be ${wanted}, not ${shown(input)}`,
  };
}

/** A record that has these fields and no others. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = Object.keys(shape).join(', ');
  const { error } = mustBe(`a record (${names})`);
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `unknown field; the fields are ${names}` : error(issue)),
  });
}

export function whole(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  return z
    .int(mustBe(`a whole number ${range}`))
    .min(least)
    .max(most);
}

export function oneOf<const Names extends readonly [string, ...string[]]>(...names: Names) {
  return z.enum(names, mustBe(names.join(', ').replace(/, (\w+)$/, ' or $1')));
}

export function text(wanted: string) {
  return z.string(mustBe(wanted)).regex(/^[^\0]+$/);
}

export const seed = z.int(mustBe('a whole number'));

export const job = z.custom<Job | string | URL>(
  (value) => (typeof value === 'string' && value !== '') || value instanceof URL || isJob(value),
  mustBe("a job's file, such as ./job.ts, or an algorithm's name"),
);

/** An empty `params:` is null. */
export const params = z
  .custom<Fields | null>((value) => value === null || isRecord(value), mustBe('a record, such as { rounds: 50 }'))
  .optional();

/** `other` is the other kind of definition, given away by having `field` and lacking `own`. */
export function validate<Schema extends z.ZodType>(
  source: Source,
  schema: Schema,
  other: { kind: string; field: string; own: string },
): z.output<Schema> {
  if (isRecord(source.value) && other.field in source.value && !(other.own in source.value)) {
    throw refuse(source, [other.field], `this is a ${other.kind}; run it with \`imru ${other.kind}\``);
  }
  const { data, error } = schema.safeParse(source.value);
  if (!error) return data;
  const problems = error.issues.flatMap((issue) => {
    const paths = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    return paths.map((path) => `${source.locate(path)}: ${issue.message}`);
  });
  throw new CodedError('BAD_INPUT', [...new Set(problems)].slice(0, MAX_PROBLEMS_SHOWN).join('\n'));
}
