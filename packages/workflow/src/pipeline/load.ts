import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { CodedError } from '#api/errors.js';
import type { Fields } from '#api/values.js';
import { withEsbuild } from '#driver/bundle/esbuild.js';
import { MAX_PARTITIONS } from '#engine/plan.js';
import { checkParams, loadJob } from '../definition/job.js';
import { openSource, partOf, refuse } from '../definition/source.js';
import type { FieldPath, Source } from '../definition/source.js';
import { fields, job, mustBe, params, seed, text, validate, whole } from '../definition/validate.js';
import { exists } from '../objects.js';
import { loadSweep, typicalPoint } from '../sweep/load.js';
import { FileIndex } from './file-index.js';
import { Graph } from './graph.js';
import { madeSources, stepData } from './implied.js';
import { stepFile } from './paths.js';
import type { LoadedStep, Work } from './step.js';

export interface LoadedPipeline {
  source: Source;
  maxParallel: number;
  graph: Graph;
  /** In the graph's order. */
  steps: LoadedStep[];
}

const NAME = /^[A-Za-z\d][\w.-]{0,99}$/;
const path = text('a path');
const paths = z.array(path, mustBe('a list of paths, such as [data.csv]')).optional();
const word = z.string(mustBe('a string')).regex(/^[^\0]*$/);
const stepName = text("a step's name");

const STEP = fields({
  command: z
    .array(word, mustBe('a list of a program and its arguments, such as [node, prepare.js], as no shell reads it'))
    .min(1)
    .optional(),
  job: job.optional(),
  sweep: z.unknown().optional(),
  inputs: paths,
  outputs: paths,
  needs: z.array(stepName, mustBe('a list of steps, such as [train]')).optional(),
  retries: whole(0).optional(),
  env: z.record(z.string(), word, mustBe('a record of strings')).optional(),
  params,
  paramsFrom: stepName.optional(),
  partitions: whole(1, MAX_PARTITIONS).optional(),
  seed: seed.optional(),
  out: path.optional(),
  report: path.optional(),
});

const PIPELINE = fields({
  maxParallel: whole(1).optional(),
  steps: z.record(z.string(), STEP, mustBe('a record of steps by their names')),
});

type Given = z.output<typeof STEP>;

const KINDS = ['command', 'job', 'sweep'] as const;
const FIELDS_OF: Record<Work['kind'], (keyof Given)[]> = {
  command: ['env'],
  job: ['params', 'paramsFrom', 'partitions', 'seed', 'out'],
  sweep: ['out', 'report'],
};

/** Checks all that can be checked of a pipeline before it runs, and bundles its jobs. */
export async function loadPipeline(source: Source): Promise<LoadedPipeline> {
  const { maxParallel = availableParallelism(), steps: given } = validate(source, PIPELINE, {
    kind: 'sweep',
    field: 'space',
    own: 'steps',
  });
  const names = Object.keys((source.value as { steps: Fields }).steps);
  if (names.length === 0) throw refuse(source, ['steps'], 'is empty; add a step');
  const steps = new Map<string, LoadedStep>();
  const outputs = new FileIndex<string>();
  const load = (name: string) => loadStep(partOf(source, ['steps', name], given[name]), name);
  const link = (step: LoadedStep): LoadedStep => {
    const made = madeSources(source.folder, step, outputs);
    if (made.length === 0) return step;
    return { ...step, inputs: [...step.inputs, ...made], reload: () => load(step.name).then(link) };
  };
  const loadAll = async (): Promise<void> => {
    for (const name of names) steps.set(name, await load(name));
    for (const [name, step] of steps) for (const output of step.outputs) outputs.add(name, output);
    for (const [name, step] of steps) steps.set(name, link(step));
  };
  // One esbuild process then serves all the jobs.
  await (Object.values(given).every(({ command }) => command) ? loadAll() : withEsbuild(loadAll));
  const present = new Set<string>();
  for (const { inputs } of steps.values()) for (const { path } of inputs) if (await exists(path)) present.add(path);
  const graph = new Graph(source, [...steps.values()], (input) => present.has(input));
  for (const step of steps.values()) await checkJobParams(partOf(source, ['steps', step.name], {}), step.work, steps);
  return { source, maxParallel, graph, steps: graph.order.map((name) => steps.get(name)!) };
}

async function loadStep(source: Source, name: string): Promise<LoadedStep> {
  if (!NAME.test(name)) {
    const rule = 'use up to 100 letters, digits, "_", "-" and ".", and start with a letter or a digit';
    throw refuse(source, [], `cannot be a step's name; ${rule}`);
  }
  const given = source.value as Given;
  const { retries = 0, out, report, paramsFrom } = given;
  const work = await loadWork(source, given);
  const at = (...field: FieldPath): FieldPath => ['steps', name, ...field];
  const listed = (list: 'inputs' | 'outputs', role: 'input' | 'output') =>
    (given[list] ?? []).map((it, i) => stepFile(source.folder, it, role, at(list, i)));
  const inputs = [
    ...listed('inputs', 'input'),
    ...stepData(source.folder, work)
      .filter(({ isGlob }) => !isGlob)
      .map((it) => stepFile(source.folder, it.path, 'input', at(...it.field))),
  ];
  const written = Object.entries({ out, report }).flatMap(([field, it]) =>
    it === undefined ? [] : stepFile(source.folder, it, 'saved', at(field)),
  );
  const folder = written.find((file) => statSync(file.path, { throwIfNoEntry: false })?.isDirectory());
  if (folder) throw refuse(source, folder.field.slice(2), `${folder.name} is a folder; give a file's name`);
  if (written[0]?.spellings.at(-1) === written[1]?.spellings.at(-1) && report)
    throw refuse(source, ['report'], 'is `out` too; name another');
  const needs = (given.needs ?? []).map((it, i) => ({ name: it, field: at('needs', i) }));
  if (paramsFrom !== undefined) needs.push({ name: paramsFrom, field: at('paramsFrom') });
  return { name, work, retries, out, report, needs, inputs, outputs: [...listed('outputs', 'output'), ...written] };
}

async function loadWork(source: Source, given: Given): Promise<Work> {
  const [kind, other] = KINDS.filter((it) => given[it] !== undefined);
  if (!kind) throw refuse(source, [], 'has nothing to do; give it a command, a job or a sweep');
  if (other) throw refuse(source, [other], `does not go with ${kind}; make it a step of its own`);
  for (const field of Object.values(FIELDS_OF).flat()) {
    if (given[field] === undefined || FIELDS_OF[kind].includes(field)) continue;
    const owners = KINDS.filter((it) => FIELDS_OF[it].includes(field));
    throw refuse(source, [field], `applies to a ${owners.join(' or a ')}, not to a ${kind}; remove it`);
  }
  const { command, env, paramsFrom, partitions, seed: runSeed, sweep } = given;
  if (kind === 'command') {
    if (command![0] === '') throw refuse(source, ['command', 0], 'is empty; name a program');
    return { kind, command: command!, env };
  }
  if (kind === 'sweep') return { kind, ...(await loadSweep(sweepSource(source, sweep))) };
  const prepared = await loadJob(source, given.job!);
  return { kind, job: prepared, params: given.params ?? {}, paramsFrom, partitions, seed: runSeed };
}

function sweepSource(step: Source, sweep: unknown): Source {
  if (typeof sweep !== 'string') return partOf(step, ['sweep'], sweep);
  try {
    return openSource(sweep, step.folder);
  } catch (error) {
    throw error instanceof CodedError ? refuse(step, ['sweep'], error.message) : error;
  }
}

async function checkJobParams(source: Source, work: Work, steps: Map<string, LoadedStep>): Promise<void> {
  if (work.kind !== 'job') return;
  const tuner = work.paramsFrom === undefined ? undefined : steps.get(work.paramsFrom)!.work;
  if (tuner && tuner.kind !== 'sweep') {
    throw refuse(source, ['paramsFrom'], `${work.paramsFrom} is a ${tuner.kind}; name a sweep step`);
  }
  const tuned = tuner ? typicalPoint(tuner.search) : {};
  const both = Object.keys(tuned).find((name) => Object.hasOwn(work.params, name));
  if (both) throw refuse(source, ['params', both], `comes from ${work.paramsFrom} too; remove it here`);
  const fieldOf = (name: string) => (Object.hasOwn(tuned, name) ? ['paramsFrom'] : ['params', name]);
  await checkParams(source, work.job.job, { ...work.params, ...tuned }, fieldOf);
}
