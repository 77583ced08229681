import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { badOption } from '#api/errors.js';
import { isRecord } from '#api/values.js';

/** The name of the container that runs the agent. */
export const EVALUATOR = 'evaluator';

export type Fields = Record<string, unknown>;

/** The user's part of each pod. The API server checks its fields. */
export interface Template {
  metadata: Fields;
  /** Without its containers. */
  spec: Fields;
  evaluator: Fields;
  sidecars: Fields[];
}

/** What an exported object has, and no pod of imru's can share. */
const IGNORED_METADATA = ['name', 'generateName', 'namespace', 'creationTimestamp'];

/** Takes a Pod or a PodTemplate, with or without `apiVersion` and `kind`. */
export function readTemplate(source: string | object = {}): Template {
  const label = typeof source === 'string' ? `the pod template ${source}` : 'the pod template';
  const refuse = (problem: string): Error =>
    badOption(`${label} ${problem}; it should be one Pod, such as "spec: { nodeSelector: { pool: batch } }"`);
  const mapping = (name: string, value: unknown): Fields => {
    if (!isRecord(value)) throw refuse(`has a "${name}" that is not a mapping`);
    return value;
  };
  const documents = typeof source === 'string' ? readYaml(source, label) : [source];
  if (documents.length !== 1) throw refuse(documents.length === 0 ? 'is empty' : `holds ${documents.length} documents`);
  const [given] = documents;
  if (!isRecord(given)) throw refuse('is not a mapping');
  const { kind = 'Pod' } = given;
  if (kind !== 'Pod' && kind !== 'PodTemplate') throw refuse(`is of the kind ${JSON.stringify(kind)}`);

  const pod = kind === 'Pod' ? given : mapping('template', given.template);
  const stray = strayField(pod, ['apiVersion', 'kind', 'metadata', 'spec', 'status']);
  if (stray) throw refuse(`has "${stray}" outside "spec" and "metadata"`);
  const { labels, annotations, ...others } = mapping('metadata', pod.metadata ?? {});
  const other = strayField(others, IGNORED_METADATA);
  if (other) throw refuse(`has "${other}" in its "metadata", which takes "labels" and "annotations"`);
  const { containers = [], ...spec } = mapping('spec', pod.spec ?? {});
  if (!Array.isArray(containers) || !containers.every(isRecord)) {
    throw refuse('has "containers" that are not a list of mappings');
  }
  const evaluator = containers.find(({ name }) => name === EVALUATOR) ?? containers[0] ?? {};
  const sidecars = containers.filter((container) => container !== evaluator);
  return { metadata: { labels, annotations }, spec, evaluator, sidecars };
}

function strayField(fields: Fields, known: string[]): string | undefined {
  return Object.keys(fields).find((name) => !known.includes(name));
}

/** The documents that are not empty. */
function readYaml(path: string, label: string): unknown[] {
  // Every command loads this file, and few need the parser.
  const { parseAllDocuments } = createRequire(import.meta.url)('yaml') as typeof Yaml;
  // As kubectl reads it: YAML 1.1, in which a file mode such as 0440 is octal, but with dates left as text.
  const customTags = (tags: Yaml.Tags): Yaml.Tags =>
    tags.filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':timestamp'));
  try {
    return parseAllDocuments(readFileSync(path, 'utf8'), { version: '1.1', customTags }).flatMap((document) => {
      if (document.errors[0]) throw document.errors[0];
      return [document.toJS() as unknown].filter((value) => value !== null);
    });
  } catch (error) {
    throw badOption(`${label} cannot be read: ${(error as Error).message.split('\n')[0]!.replace(/:$/, '')}`);
  }
}
