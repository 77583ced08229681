import { expect, test } from 'vitest';
import { example, start } from './harness.js';

test('the weather example goes from the raw table to a service', async () => {
  const training = start(process.execPath, [example('weather/train.js')]);
  const { code, stdout, stderr } = await training.ended;
  expect(code, stderr).toBe(0);
  // The commonest kind of day is under half of them.
  expect(Number(/right on ([\d.]+)%/.exec(stdout)[1])).toBeGreaterThan(75);

  const service = start(process.execPath, [example('weather/serve.js'), 'model.json', '0'], { cwd: training.cwd });
  await service.printed(/^http:\/\/127\.0\.0\.1:\d+\/predict\n/);
  const post = async (body) => {
    const response = await fetch(service.output.stdout.trim(), { method: 'POST', body });
    return [response.status, await response.json()];
  };
  const days = [
    { date: '2016-01-12', precipitation: 8.1, temp_max: 9, temp_min: 5 },
    { date: '2015-07-20', precipitation: 0, temp_max: 30, temp_min: 16, wind: null },
  ];
  const [status, [wet, dry]] = await post(JSON.stringify(days));
  expect([status, wet.prediction, dry.prediction]).toEqual([200, 'rain', 'sun']);
  expect(Object.keys(wet.probabilities)).toEqual(['drizzle', 'fog', 'rain', 'snow', 'sun']);
  expect(wet.probabilities.rain).toBeGreaterThan(0.8);

  expect(await post('[{"wind": "strong"}]')).toEqual([
    400,
    { error: 'row 0, column "wind": "strong" is not a number' },
  ]);
  expect((await post('[{'))[0]).toBe(400);
});
