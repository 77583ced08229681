// Written by hand, as importing zod takes about 60 ms, a fifth of a small run's time.
import { badOption } from '#api/errors.js';
import { describeValue } from '#api/values.js';
import { flagOf } from '#text';

/** What an option must be. An error names the flag too if the rule `hasFlag`. */
export type Rule = [wanted: string, test: (value: unknown) => boolean, hasFlag?: boolean];

export function whole(least: number, most = Number.MAX_SAFE_INTEGER): Rule {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  return [
    `a whole number ${range}`,
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
  ];
}

export const isText = (value: unknown): boolean => typeof value === 'string';
export const TEXT: Rule = ['a string', isText];
export const TEXTS: Rule = ['a string or a list of strings', (value) => [value].flat().every(isText)];
export const TEXT_LIST: Rule = ['a list of strings', (value) => Array.isArray(value) && value.every(isText)];
export const FLAG: Rule = ['true or false', (value) => typeof value === 'boolean'];

export function withFlags<Name extends string>(rules: Record<Name, Rule>): Record<Name, Rule> {
  const flagged = Object.entries<Rule>(rules).map(([name, [wanted, test]]) => [name, [wanted, test, true]]);
  return Object.fromEntries(flagged) as Record<Name, Rule>;
}

export function checkOptions(options: object, rules: Record<string, Rule>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      throw badOption(`unknown option "${name}"; the options are ${Object.keys(rules).sort().join(', ')}`);
    }
    const [wanted, test, hasFlag] = rules[name]!;
    const label = hasFlag ? `${name} (${flagOf(name)})` : name;
    const given = typeof value === 'number' ? String(value) : describeValue(value);
    if (!test(value)) throw badOption(`${label} must be ${wanted}, not ${given}`);
  }
}
