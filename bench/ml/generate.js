// Tables with a planted linear rule, the same on every run.
import { closeSync, openSync, writeSync } from 'node:fs';

const BATCH_ROWS = 1000;

function uniform(seed) {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function writeRows(path, header, rows, row) {
  const file = openSync(path, 'w');
  writeSync(file, header);
  for (let done = 0; done < rows; done += BATCH_ROWS) {
    writeSync(file, Array.from({ length: Math.min(BATCH_ROWS, rows - done) }, row).join(''));
  }
  closeSync(file);
}

/** Features of six decimals, and a last column `y` of 0 or 1. */
export function writeCsv(path, rows, features) {
  const random = uniform(1);
  const weights = Array.from({ length: features }, () => 2 * random() - 1);
  // Formatting each number anew would take longer than the training.
  const values = Array.from({ length: 65_536 }, () => 2 * random() - 1);
  const cells = values.map((value) => `${value.toFixed(6)},`);
  writeRows(path, `${weights.map((_, j) => `x${j},`).join('')}y\n`, rows, () => {
    let [text, score] = ['', 0];
    for (const weight of weights) {
      const pick = Math.floor(random() * values.length);
      text += cells[pick];
      score += weight * values[pick];
    }
    return `${text}${Number(random() * (1 + Math.exp(-score)) < 1)}\n`;
  });
}

/** Each row has one entry in each of `entries` equal bands of the features. The first row has the last feature. */
export function writeLibsvm(path, rows, features, entries) {
  const random = uniform(2);
  const band = features / entries;
  writeRows(path, `1 ${features}:1\n`, rows - 1, () => {
    const indices = Array.from({ length: entries }, (_, j) => j * band + 1 + Math.floor(random() * band));
    const score = indices.reduce((sum, index) => sum + (index % 2 ? 1 : -1), 0);
    return `${score + random() > 0.5 ? 1 : -1} ${indices.join(':1 ')}:1\n`;
  });
}
