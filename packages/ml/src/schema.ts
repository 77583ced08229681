import type { Rule } from '#predict/rules.js';

export * from '#predict/rules.js';

/** The rule for `init`: an earlier result, or the part of one that has these fields. */
export function resultOf(algorithm: string, fields: Record<string, Rule>): Rule {
  return {
    expected: `the result of a ${algorithm} run, with ${Object.keys(fields).join(', ')}`,
    accepts: (value) =>
      Object.entries(fields).every(([name, { accepts }]) => accepts((value as Record<string, unknown> | null)?.[name])),
  };
}
