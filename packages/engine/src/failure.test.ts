import { expect, test } from 'vitest';
import { FatalError, InputError } from '#api';
import { toFailure, toThrown } from './failure.js';

test.each([
  [new Error('x'), undefined],
  [new RangeError('x'), undefined],
  ['a string', undefined],
  [new TypeError('fetch failed', { cause: new Error('reset') }), undefined],
  [new TypeError('x'), 'TASK_FAILED'],
  [new ReferenceError('x'), 'TASK_FAILED'],
  [new (class extends FatalError {})('x'), 'TASK_FAILED'],
  [new InputError('x'), 'BAD_INPUT'],
])('%s is fatal as %s', (error, fatal) => {
  expect(toFailure(error).fatal).toBe(fatal);
});

test('anything thrown can be reported', () => {
  expect(toThrown({ status: 503 })).toEqual({ name: 'Error', message: '{ status: 503 }' });
  const circular = new Error('x'.repeat(1e6));
  circular.cause = circular;
  expect(JSON.stringify(toThrown(circular)).length).toBeLessThan(1e6);
});
