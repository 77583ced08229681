import { expect, test } from 'vitest';
import { parseFault } from './faults.js';

test.each([
  ['kill:task=3,at=map', { action: 'kill', task: 3, at: 'map', call: 1, attempts: 1 }],
  [
    'freeze:attempts=2, call=7, at=update, task=update',
    { action: 'freeze', task: 'update', at: 'update', call: 7, attempts: 2 },
  ],
])('reads %s', (spec, fault) => {
  expect(parseFault(spec, 4)).toEqual(fault);
});

test.each([
  ['', 'the action must be kill, throw, freeze'],
  ['crash:task=0,at=map', 'the action must be'],
  ['kill', 'cannot read ""'],
  ['kill:task=0,at=map,when=2', 'cannot read "when=2"'],
  ['kill:task=0,task=1,at=map', 'task is given twice'],
  ['kill:at=map', 'task must be a number from 0'],
  ['kill:task=4,at=map', 'the partitions are 0 to 3'],
  ['kill:task=0,at=update', "this task's points are load, init, broadcast, map, reduce, dispose"],
  ['kill:task=update,at=map', "this task's points are init, broadcast, reduce, update, dispose"],
  ['kill:task=0,at=map,call=0', 'call must be a number from 1'],
  ['kill:task=0,at=map,attempts=1e3', 'attempts must be a number from 1'],
])('refuses "%s"', (spec, problem) => {
  const refusal = { code: 'BAD_OPTION', message: expect.stringContaining(problem) };
  expect(() => parseFault(spec, 4)).toThrow(expect.objectContaining(refusal));
});
