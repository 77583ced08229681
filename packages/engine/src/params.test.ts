import { expect, test } from 'vitest';
import { z } from 'zod';
import { TypedText, resolveParams } from './params.js';

const typed = (texts) => Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, new TypedText(text)]));
const refusal = (message) => ({ code: 'BAD_PARAMS', message: expect.stringContaining(message) });

const defaults = { rate: 0.1, tag: 'a', fast: false, layers: [8], id: 0n, any: null, adam: { beta: 0.9 } };
const schema = z.object({ k: z.int().min(1), tag: z.string().optional(), mode: z.enum(['a', 'b']).default('a') });

test('given values replace defaults, and the outcome is a copy', async () => {
  const params = await resolveParams({ params: defaults }, { rate: 1, tag: undefined, any: new Set([1]) });
  expect(params).toEqual({ ...defaults, rate: 1, any: new Set([1]) });
  expect(params.layers).not.toBe(defaults.layers);
});

test('text from a command line is read as the type of its default', async () => {
  const texts = { rate: '.5', tag: '1e3', fast: 'true', layers: '[1,2]', id: '9007199254740993', any: 'x' };
  expect(await resolveParams({ params: defaults }, typed(texts))).toEqual({
    ...defaults,
    rate: 0.5,
    tag: '1e3',
    fast: true,
    layers: [1, 2],
    id: 9_007_199_254_740_993n,
    any: 'x',
  });
});

test.each([
  [{ rat: 1 }, 'unknown parameter "rat"; the job takes rate, tag'],
  [{ constructor: 1 }, 'unknown parameter "constructor"'],
  [{ rate: '1' }, 'parameter "rate" must be a number, like its default, not "1"'],
  [typed({ rate: '' }), 'must be a number'],
  [typed({ fast: 'yes' }), 'must be a boolean'],
  [{ layers: [1, 'x'] }, 'must be an array of numbers, like its default, not an array of numbers and strings'],
  [{ adam: { beta: 'high' } }, 'parameter "adam.beta" must be a number'],
  [{ any: () => {} }, 'params.any is a function'],
  [[1], 'params must be an object'],
])('defaults refuse %o', async (given, message) => {
  await expect(resolveParams({ params: defaults }, given)).rejects.toMatchObject(refusal(message));
});

test('a schema fills in its defaults, and takes text as a string where it wants one', async () => {
  expect(await resolveParams({ params: schema }, typed({ k: '3', tag: '3' }))).toEqual({ k: 3, tag: '3', mode: 'a' });
});

test('a schema may be asynchronous, and may rename its fields', async () => {
  const renaming = schema.transform(async ({ k }) => ({ clusters: k }));
  expect(await resolveParams({ params: renaming }, { k: 2 })).toEqual({ clusters: 2 });
});

test.each([
  [{}, 'parameter "k": Invalid input'],
  [typed({ k: '0', tag: '1' }), 'parameter "k": Too small'],
  [{ k: 1, tga: 'x' }, 'unknown parameter "tga"; the job takes k, tag, mode'],
])('a schema refuses %o', async (given, message) => {
  await expect(resolveParams({ params: schema }, given)).rejects.toMatchObject(refusal(message));
});
