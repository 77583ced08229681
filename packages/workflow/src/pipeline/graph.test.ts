import { expect, test } from 'vitest';
import { openSource } from '../definition/source.js';
import { Agenda } from './agenda.js';
import { FileIndex } from './file-index.js';
import { Graph } from './graph.js';

const file = (path) => ({ name: path, path, spellings: [path], field: [] });
const node = (name, inputs: string[] = []) => ({
  name,
  inputs: inputs.map((it) => file(`/p/${it}`)),
  outputs: [file(`/p/${name}`)],
  needs: [],
});

test('a file overlaps itself, the folders above it and what is in it', () => {
  const index = new FileIndex();
  for (const path of ['/a/b/c', '/a/bc', '/a/b', '/d']) index.add(path, file(path));
  const found = (path) => index.overlapping(file(path)).map(([owner]) => owner);
  expect(found('/a/b')).toEqual(['/a/b/c', '/a/b']);
  expect(found('/a/b/x/y')).toEqual(['/a/b']);
  expect(found('/')).toHaveLength(4);
  expect(found('/a/c')).toEqual([]);
});

test('a chain of 12,000 steps that is written backwards is put in order', () => {
  const names = Array.from({ length: 12_000 }, (_, i) => `s${i}`);
  const nodes = names.map((name, i) => node(name, names.slice(Math.max(0, i - 1), i)));
  const graph = new Graph(openSource({}), nodes.toReversed());
  expect(graph.order).toEqual(names);
  expect(graph.descendantsOf('s0')).toEqual(names.slice(1));
});

test('a step becomes ready when all before it have finished, and takes its place in the order', () => {
  const steps = [node('a'), node('b'), node('joined', ['a', 'b']), node('c')];
  const agenda = new Agenda({ steps, graph: new Graph(openSource({}), steps) });
  const taken = [agenda.take(), agenda.take()];
  for (const { name } of taken) agenda.finish(name);
  expect([...taken, agenda.take(), agenda.take(), agenda.take()].map((step) => step?.name)).toEqual([
    'a',
    'b',
    'joined',
    'c',
    undefined,
  ]);
});
