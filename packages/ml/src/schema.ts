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
