import type { StandardSchemaV1 } from '@standard-schema/spec';

export interface Rule {
  /** Completes "must be". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  readonly required?: boolean;
}

export function wholeNumber(least: number): Rule {
  return {
    expected: `a whole number, ${least} or more`,
    accepts: (value) => Number.isInteger(value) && Number(value) >= least,
  };
}

export const NUMBER: Rule = { expected: 'a finite number', accepts: Number.isFinite };
export const TEXT: Rule = { expected: 'a string', accepts: (value) => typeof value === 'string' };
export const FLAG: Rule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const NOT_NEGATIVE: Rule = {
  expected: 'a number, 0 or more',
  accepts: (value) => Number.isFinite(value) && Number(value) >= 0,
};

export function listOf({ expected, accepts }: Rule): Rule {
  return {
    expected: `a list, each item ${expected}`,
    accepts: (value) => Array.isArray(value) && value.every((item) => accepts(item)),
  };
}

export const NUMBERS = listOf(NUMBER);

/** The rule for `init`: an earlier result, or the part of one that has these fields. */
export function resultOf(algorithm: string, fields: Record<string, Rule>): Rule {
  return {
    expected: `the result of a ${algorithm} run, with ${Object.keys(fields).join(', ')}`,
    accepts: (value) =>
      Object.entries(fields).every(([name, { accepts }]) => accepts((value as Record<string, unknown> | null)?.[name])),
  };
}

/**
 * A Standard Schema from one rule for each parameter, which spares every job's bundle a validation library. `implied`
 * gives the defaults that follow from other parameters.
 */
export function defineParams<Given extends object, Defaults extends Partial<Given>>(
  rules: Record<keyof Given, Rule>,
  defaults: Defaults,
  implied?: (unchecked: Partial<Given>) => Partial<Given>,
): StandardSchemaV1<Given, Given & Defaults> {
  const validate = (input: unknown) => {
    const entries = [implied?.(input ?? {}), input].flatMap((fields) => Object.entries(fields ?? {}));
    const given = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    const issues = Object.keys(given)
      .filter((name) => !Object.hasOwn(rules, name))
      .map((name) => ({ path: [name], message: `is not a parameter; they are ${Object.keys(rules).join(', ')}` }));
    for (const [name, { expected, accepts, required }] of Object.entries<Rule>(rules)) {
      if (name in given ? !accepts(given[name]) : required)
        issues.push({ path: [name], message: `${name in given ? '' : 'is required, and '}must be ${expected}` });
    }
    return issues.length ? { issues } : { value: { ...defaults, ...given } as Given & Defaults };
  };
  return { '~standard': { version: 1, vendor: 'imru', validate } };
}
