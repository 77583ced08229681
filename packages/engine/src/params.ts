import type { StandardSchemaV1 } from '@standard-schema/spec';
import { CodedError } from '#api/errors.js';
import type { Job } from '#api/job.js';
import { buildRecord, describeValue, isRecord, isTypedArray, pathSegment } from '#api/values.js';
import type { Fields } from '#api/values.js';
import { copyValue } from './copy.js';

/** A parameter as typed on a command line: `42` is a number or a string, whichever the job takes. */
export class TypedText {
  constructor(readonly text: string) {}

  get parsed(): unknown {
    try {
      return JSON.parse(this.text);
    } catch {
      const number = Number(this.text);
      return Number.isNaN(number) || this.text.trim() === '' ? this.text : number;
    }
  }
}

export async function resolveParams(job: Job, given: unknown = {}): Promise<unknown> {
  if (!isRecord(given)) throw refuse(`params must be an object, not ${describeValue(given)}`);
  const names = Object.keys(given).filter((name) => given[name] !== undefined);
  const declared = job.params ?? {};
  const params =
    '~standard' in declared
      ? await applySchema(declared as StandardSchemaV1, given, names)
      : applyDefaults(declared as Fields, given, names);
  try {
    return copyValue(params, 'params');
  } catch (error) {
    throw refuse((error as Error).message);
  }
}

function applyDefaults(defaults: Fields, given: Fields, names: string[]): Fields {
  refuseUnknown(names, Object.keys(defaults));
  return buildRecord(defaults, Object.keys(defaults), (name) => {
    const model = defaults[name];
    if (!names.includes(name)) return model;
    const value = given[name] instanceof TypedText ? readLike(model, given[name]) : given[name];
    checkLike(model, value, name);
    return value;
  });
}

/** A record may be a dictionary, so only the fields that its default has too are checked. */
function checkLike(model: unknown, value: unknown, path: string): void {
  if (!fits(model, value)) {
    const shown = typeof value === 'string' ? JSON.stringify(value) : typeOf(value);
    throw refuse(`parameter "${path}" must be ${typeOf(model)}, like its default, not ${shown}`);
  }
  if (!isRecord(model) || !isRecord(value)) return;
  const lacking = Object.keys(model).filter((key) => !Object.hasOwn(value, key));
  const stray = Object.keys(value).find(
    (key) => !Object.hasOwn(model, key) && lacking.some((name) => isSlipOf(name, key)),
  );
  if (stray) throw refuse(`parameter "${path}" has "${stray}" but lacks ${lacking.join(', ')}; is it misspelt?`);
  for (const key of Object.keys(model)) {
    if (Object.hasOwn(value, key) && value[key] !== undefined)
      checkLike(model[key], value[key], path + pathSegment(key));
  }
}

/** Whether `typed` is `name` in another letter case, or with one letter more or fewer. */
function isSlipOf(name: string, typed: string): boolean {
  const [short, long] = [name, typed].map((text) => text.toLowerCase()).sort((a, b) => a.length - b.length);
  const without = (i: number): string => long!.slice(0, i) + long!.slice(i + 1);
  return short === long || long!.split('').some((letter, i) => /\D/.test(letter) && without(i) === short);
}

function readLike(model: unknown, typed: TypedText): unknown {
  if (typeof model === 'string') return typed.text;
  if (typeof model === 'bigint' && /^-?\d+$/.test(typed.text)) return BigInt(typed.text);
  return typed.parsed;
}

function fits(model: unknown, value: unknown): boolean {
  if (model === undefined || model === null) return true;
  if (!Array.isArray(model) || !Array.isArray(value)) return typeOf(model) === typeOf(value);
  const uniform = model.length > 0 && model.every((item) => fits(model[0], item));
  return !uniform || value.every((item) => fits(model[0], item));
}

function typeOf(value: unknown): string {
  if (isTypedArray(value)) return describeValue(value).replace(/ of \d+$/, '');
  if (!Array.isArray(value)) return describeValue(value);
  const kinds = [...new Set(value.map((item) => typeof item))];
  return kinds.length > 0 ? `an array of ${kinds.join('s and ')}s` : 'an array';
}

async function applySchema(schema: StandardSchemaV1, given: Fields, names: string[]): Promise<unknown> {
  const validate = (asText: (name: string) => boolean) =>
    schema['~standard'].validate(
      buildRecord(given, names, (name) => {
        const value = given[name];
        if (!(value instanceof TypedText)) return value;
        return asText(name) ? value.text : value.parsed;
      }),
    );
  const first = await validate(() => false);
  const doubted = new Set(first.issues?.map((issue) => pathOf(issue)[0]));
  const outcome = first.issues ? await validate((name) => doubted.has(name)) : first;
  if (outcome.issues) {
    // The first reading's complaint is the telling one: "too small" rather than "not a number".
    const wrong = new Set(outcome.issues.map((issue) => pathOf(issue)[0]));
    const issues = first.issues!.filter((issue) => wrong.has(pathOf(issue)[0]));
    throw refuse((issues.length > 0 ? issues : outcome.issues).map(describeIssue).join('; '));
  }
  // Most schemas drop names that they do not know. zod lists its own, which may be absent from what it returns.
  const shape: unknown =
    (schema as { shape?: unknown; in?: { shape?: unknown } }).in?.shape ?? (schema as Fields & StandardSchemaV1).shape;
  const known = [shape, outcome.value].flatMap((fields) => (isRecord(fields) ? Object.keys(fields) : []));
  refuseUnknown(names, [...new Set(known)]);
  return outcome.value;
}

function pathOf(issue: StandardSchemaV1.Issue): string[] {
  return (issue.path ?? []).map((segment) => String(typeof segment === 'object' ? segment.key : segment));
}

function describeIssue(issue: StandardSchemaV1.Issue): string {
  const path = pathOf(issue).join('.');
  return path ? `parameter "${path}": ${issue.message}` : issue.message;
}

function refuseUnknown(names: string[], known: string[]): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw refuse(`unknown parameter "${unknown}"; the job takes ${known.join(', ') || 'no parameters'}`);
}

function refuse(message: string): CodedError {
  return new CodedError('BAD_PARAMS', message);
}
