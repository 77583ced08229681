// Written by hand, as even a bundled zod adds about 15 ms to every evaluator's load of an algorithm, and is several times
// the size of imru/predict.
/** What one field of a model file, or one parameter of a job, may be. */
export interface Rule {
  /** Completes "must be". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  /** Of a parameter. */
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
export const RECORD: Rule = {
  expected: 'a record',
  accepts: (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
};

export function listOf({ expected, accepts }: Rule): Rule {
  return {
    expected: `a list, each item ${expected}`,
    accepts: (value) => Array.isArray(value) && value.every((item) => accepts(item)),
  };
}

export function recordOf({ expected, accepts }: Rule): Rule {
  return {
    expected: `a record by name, each value ${expected}`,
    accepts: (value) => RECORD.accepts(value) && Object.values(value as object).every(accepts),
  };
}

export function optional({ expected, accepts }: Rule): Rule {
  return { expected, accepts: (value) => value === undefined || accepts(value) };
}

export const NUMBERS = listOf(NUMBER);
export const TEXTS = listOf(TEXT);
export const CLASSES = listOf({
  expected: 'a string or a number',
  accepts: (value) => TEXT.accepts(value) || NUMBER.accepts(value),
});

/** Names the first field that breaks its rule. */
export function brokenRule(rules: Readonly<Record<string, Rule>>, record: unknown): string | undefined {
  const fields = Object(record) as Record<string, unknown>;
  const broken = Object.entries(rules).find(([name, { accepts }]) => !accepts(fields[name]));
  return broken && `"${broken[0]}" must be ${broken[1].expected}`;
}
