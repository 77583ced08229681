import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LineCounter, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Document } from 'yaml';
import { CodedError } from '#api/errors.js';
import { isJob } from '#api/job.js';
import type { ErrorCode } from '#api/report.js';
import { hasCode } from '#store/files.js';
import { toJson } from '#store/json.js';

export type FieldPath = readonly PropertyKey[];

/** A definition as it was given, not yet checked. */
export interface Source {
  value: unknown;
  /** Absent for an object. */
  file?: string;
  /** Where its relative paths start. */
  folder: string;
  text(): string;
  /** Such as `sweep.yaml:7: space.rate.min`. */
  locate(path: FieldPath): string;
}

/** The lists of a step, whose items are text even when they look like numbers: `1.10` must not become `1.1`. */
const TEXT_FIELDS = ['command', 'inputs', 'outputs', 'needs', 'env'];

export function refuse(source: Source, path: FieldPath, problem: string, code: ErrorCode = 'BAD_INPUT'): CodedError {
  return new CodedError(code, `${source.locate(path)}: ${problem}`);
}

/** `given` is a definition, or the path of its file from `cwd`. */
export function openSource(given: unknown, cwd = '.'): Source {
  if (typeof given === 'string') return readFile(resolve(cwd, given));
  if (given instanceof URL) return readFile(fileURLToPath(given));
  const locate = (path: FieldPath): string => dotted(path) || 'the definition';
  return { value: given, folder: realFolder(resolve(cwd)), text: () => describe(given), locate };
}

/** A definition within another, such as a step's sweep. */
export function partOf(source: Source, prefix: FieldPath, value: unknown): Source {
  const locate = (path: FieldPath): string => source.locate([...prefix, ...path]);
  return { ...source, value, text: () => describe(value), locate };
}

function describe(definition: unknown): string {
  const named = (_: string, value: unknown): unknown =>
    isJob(value) ? value.name : typeof value === 'bigint' ? String(value) : value;
  return toJson(JSON.parse(JSON.stringify(definition, named)), 2);
}

function dotted(path: FieldPath): string {
  return path.map((key, i) => (typeof key === 'number' ? `[${key}]` : `${i > 0 ? '.' : ''}${String(key)}`)).join('');
}

function realFolder(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw new CodedError('BAD_INPUT', `cannot enter the folder ${path} (${(error as Error).message})`);
  }
}

function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw new CodedError('BAD_INPUT', `there is no file ${path}`);
    if (error instanceof TypeError) throw new CodedError('BAD_INPUT', `${path} is not UTF-8 text; save it as UTF-8`);
    throw new CodedError('BAD_INPUT', `cannot read ${path} (${(error as Error).message}); give a YAML or JSON file`);
  }
}

/** JSON is read as the YAML that it also is. */
function readFile(path: string): Source {
  if (/\.[cm]?[jt]s$/.test(path)) {
    throw new CodedError('BAD_INPUT', `${path} is code; give a YAML or JSON file that names it as its \`job\``);
  }
  const text = readText(path).replace(/\r\n?/g, '\n');
  const [folder, name] = [realFolder(dirname(path)), basename(path)];
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, merge: true, logLevel: 'error' });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw new CodedError('BAD_INPUT', `${name} is not valid YAML or JSON: ${problem.message.trimEnd()}`);

  const at = (offset: number, field: FieldPath): string =>
    [`${name}:${lineCounter.linePos(offset).line}`, dotted(field)].filter(Boolean).join(': ');
  tidy(document.contents, [], (offset, field) => {
    throw new CodedError('BAD_INPUT', `${at(offset, field)}: is given twice; keep one`);
  });
  try {
    const locate = (field: FieldPath): string => at(offsetOf(document, field), field);
    return { value: document.toJS(), file: join(folder, name), folder, text: () => text, locate };
  } catch (error) {
    throw new CodedError('BAD_INPUT', `${name} is not valid YAML or JSON: ${(error as Error).message}`);
  }
}

function tidy(node: unknown, path: FieldPath, onTwice: (offset: number, path: FieldPath) => never): void {
  if (isSeq(node)) node.items.forEach((item, i) => tidy(item, [...path, i], onTwice));
  else if (isMap(node)) {
    const seen = new Set<string>();
    for (const { key, value } of node.items) {
      const name = String(key);
      if (seen.has(name) && isNode(key)) onTwice(key.range![0], [...path, name]);
      seen.add(name);
      tidy(value, [...path, name], onTwice);
    }
  } else if (isScalar(node) && path.length === 4 && path[0] === 'steps' && TEXT_FIELDS.includes(path[2] as string)) {
    node.value = node.source;
  }
}

/** Of the field's name, or of the nearest field above it that is there. */
function offsetOf(document: Document, path: FieldPath): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const last = path.at(-1);
  const node = isMap(parent) ? parent.items.find(({ key }) => String(key) === last)?.key : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
