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

/** A Standard Schema from one rule for each parameter, which spares every job's bundle a validation library. */
export function defineParams<Given extends object, Defaults extends Partial<Given>>(
  rules: Record<keyof Given, Rule>,
  defaults: Defaults,
): StandardSchemaV1<Given, Given & Defaults> {
  const validate = (input: unknown) => {
    const given = Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== undefined));
    const issues = Object.keys(given)
      .filter((name) => !Object.hasOwn(rules, name))
      .map((name) => ({ path: [name], message: `is not a parameter; they are ${Object.keys(rules).join(', ')}` }));
    for (const [name, { expected, accepts, required }] of Object.entries<Rule>(rules)) {
      if (name in given ? !accepts(given[name]) : required)
        issues.push({ path: [name], message: `must be ${expected}` });
    }
    return issues.length ? { issues } : { value: { ...defaults, ...given } as Given & Defaults };
  };
  return { '~standard': { version: 1, vendor: 'imru', validate } };
}
