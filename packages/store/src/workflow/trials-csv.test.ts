import { expect, test } from 'vitest';
import { trialsCsv } from './trials-csv.js';

test('text stays text, and numbers stay numbers', () => {
  const trials = [
    { number: 1, status: 'succeeded', value: -0.5, params: { '=x': -3, value: '=1+1' }, runId: 'a' },
    { number: 2, status: 'failed', value: null, params: { '=x': 1e-7, value: [1, 2] }, runId: 'b', error: '@no "1"' },
  ];
  expect(trialsCsv({ search: { space: { '=x': {}, value: {} } }, trials }).split('\n')).toEqual([
    `trial,status,value,"'=x",params.value,runId,error`,
    `1,succeeded,-0.5,-3,"'=1+1",a,`,
    `2,failed,,1e-7,"[1,2]",b,"'@no ""1"""`,
    '',
  ]);
});
