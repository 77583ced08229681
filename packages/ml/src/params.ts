// A parameter is declared once. Its type, its check, its default, its flag and its help all come from that.
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { FLAG, TEXT } from './schema.js';
import type { Rule } from './schema.js';

interface Options<Value> {
  /** A parameter without it has no flag. The default is added to it. */
  readonly help?: string;
  /** What the help calls the flag's value. */
  readonly as?: string;
  /** The heading of the help that it stands under. */
  readonly group?: string;
  readonly default?: Value;
  readonly required?: boolean;
  /** The parameters that cannot be given with it. */
  readonly excludes?: readonly string[];
}

export interface Param<Value = unknown> extends Rule, Options<Value> {
  /** How its flag is read. `paths` are also the run's input files, which sweeps and pipelines watch. */
  readonly form: 'number' | 'text' | 'separator' | 'names' | 'toggle' | 'paths' | 'value';
  /** Carries the type; it does not exist at run time. */
  readonly type?: Value;
}

export type Params = Readonly<Record<string, Param>>;

/** `Own` keeps whether it has a default, and whether it is required. */
type Declared<Value, Own> = Param<Value> & Pick<Own, keyof Own & ('default' | 'required')>;

function declarer<Value>(form: Param['form']) {
  return <const Own extends Options<Value>>(rule: Rule, options: Own) =>
    ({ ...rule, ...options, form }) as unknown as Declared<Value, Own>;
}

function withRule<Value>(form: Param['form'], rule: Rule) {
  return <const Own extends Options<Value>>(options: Own) => declarer<Value>(form)(rule, options);
}

const isText = (given: unknown): boolean => TEXT.accepts(given) && given !== '';
const isTexts = (given: unknown): boolean => Array.isArray(given) && given.length > 0 && given.every(isText);

export const number = declarer<number>('number');
export const toggle = withRule<boolean>('toggle', FLAG);
export const text = withRule<string>('text', { expected: 'a string that is not empty', accepts: isText });
export const separator = withRule<string>('separator', { expected: 'the text between cells', accepts: isText });
export const names = withRule<readonly string[]>('names', { expected: 'a list of names', accepts: isTexts });
export const paths = withRule<string | readonly string[]>('paths', {
  expected: 'a path, or a list of them',
  accepts: (given) => isText(given) || isTexts(given),
});

export function choice<const Value extends string | number, const Own extends Options<NoInfer<Value>>>(
  values: readonly Value[],
  options: Own,
): Declared<Value, Own> {
  const expected = `one of ${values.map((one) => JSON.stringify(one)).join(', ')}`;
  const rule = { expected, accepts: (given: unknown) => values.includes(given as Value) };
  return declarer<Value>(typeof values[0] === 'number' ? 'number' : 'text')(rule, options);
}

/** A parameter that a command line cannot hold, such as an earlier result. */
export function value<Value>(rule: Rule): Param<Value> {
  return { ...rule, form: 'value' };
}

type ValueOf<P extends Param> = Exclude<P['type'], undefined>;
type Having<All extends Params, Mark> = { [Name in keyof All]: All[Name] extends Mark ? Name : never }[keyof All];
type Values<All extends Params, Sure extends keyof All> = { [Name in keyof All]?: ValueOf<All[Name]> } & {
  [Name in Sure]: ValueOf<All[Name]>;
};

/** The values of some parameters, as a caller gives them. */
export type ValuesOf<All extends Params> = Values<All, Having<All, { required: true }>>;

export interface ParamsSchema<All extends Params = Params> extends StandardSchemaV1<
  ValuesOf<All>,
  Values<All, Having<All, { required: true } | { default: unknown }>>
> {
  readonly declared: All;
  /** The names of those that are `paths`. */
  readonly inputs: readonly string[];
}

/** The parameters as a caller gives them. */
export type Given<Schema extends StandardSchemaV1> = StandardSchemaV1.InferInput<Schema>;
/** The parameters as tasks get them, with their defaults. */
export type Resolved<Schema extends StandardSchemaV1> = StandardSchemaV1.InferOutput<Schema>;

/**
 * A Standard Schema, which spares every job's bundle a validation library. `implied` gives the defaults that follow
 * from other parameters.
 */
export function defineParams<All extends Params>(
  declared: All,
  implied?: (unchecked: Partial<ValuesOf<All>>) => Partial<ValuesOf<All>>,
): ParamsSchema<All> {
  const all = Object.entries<Param>(declared);
  const validate = (input: unknown) => {
    const defaults = Object.fromEntries(all.map(([name, param]) => [name, param.default]));
    const entries = [defaults, implied?.(input ?? {}), input].flatMap((fields) => Object.entries(fields ?? {}));
    const given = Object.fromEntries(entries.filter(([, one]) => one !== undefined));
    const issues = Object.keys(given)
      .filter((name) => !Object.hasOwn(declared, name))
      .map((name) => ({ path: [name], message: `is not a parameter; they are ${Object.keys(declared).join(', ')}` }));
    for (const [name, { expected, accepts, required, excludes }] of all) {
      const rival = name in given && excludes?.find((other) => other in given);
      if (rival) issues.push({ path: [name], message: `cannot go with "${rival}"; choose one` });
      if (name in given ? !accepts(given[name]) : required)
        issues.push({ path: [name], message: `${name in given ? '' : 'is required, and '}must be ${expected}` });
    }
    return issues.length ? { issues } : { value: given as never };
  };
  const inputs = all.filter(([, { form }]) => form === 'paths').map(([name]) => name);
  return { '~standard': { version: 1, vendor: 'imru', validate }, declared, inputs };
}
