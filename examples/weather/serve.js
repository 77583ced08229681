// node examples/weather/serve.js model.json 8080
// curl 127.0.0.1:8080/predict -d '[{"date": "2016-01-12", "precipitation": 8.1, "temp_max": 9, "temp_min": 5}]'
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { InputError, fromJSON } from 'imru/predict';

const MAX_BODY_BYTES = 1_000_000;

const [path = 'model.json', port = 8080] = process.argv.slice(2);
const model = fromJSON(JSON.parse(readFileSync(path, 'utf8')), 'gbt');

function answer(rows) {
  const predictions = model.predict(rows);
  return model.probabilities(rows).map((shares, row) => ({
    prediction: predictions[row],
    probabilities: Object.fromEntries(model.classes.map((name, k) => [name, shares[k]])),
  }));
}

async function handle(request) {
  if (request.method !== 'POST' || request.url !== '/predict') return [404, { error: 'POST rows to /predict' }];
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
    return [413, { error: `send a Content-Length of at most ${MAX_BODY_BYTES}` }];
  }
  try {
    return [200, answer(await json(request))];
  } catch (error) {
    if (error instanceof InputError || error instanceof SyntaxError) return [400, { error: error.message }];
    console.error(error);
    return [500, { error: 'internal error' }];
  }
}

const server = createServer((request, response) => {
  void handle(request).then(([status, body]) => {
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  });
});
// It has no authentication, so only this machine may reach it.
server.listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/predict`));
