// Drops the penguins that were not measured, and deals the rest into rows to train on, to validate on and to predict.
import { readFileSync, writeFileSync } from 'node:fs';

const COLUMNS = {
  species: 'Species',
  beakLength: 'Beak Length (mm)',
  beakDepth: 'Beak Depth (mm)',
  flipperLength: 'Flipper Length (mm)',
  bodyMass: 'Body Mass (g)',
};
const DEAL = ['train', 'train', 'train', 'validate', 'new'];

const rows = JSON.parse(readFileSync(process.argv[2], 'utf8'))
  .map((penguin) => Object.values(COLUMNS).map((name) => penguin[name]))
  .filter((row) => !row.includes(null));

for (const part of new Set(DEAL)) {
  const dealt = rows.filter((_, i) => DEAL[i % DEAL.length] === part);
  writeFileSync(`out/${part}.csv`, [Object.keys(COLUMNS), ...dealt].map((row) => `${row.join(',')}\n`).join(''));
  console.log(`${part}: ${dealt.length} rows`);
}
