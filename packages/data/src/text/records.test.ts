import { existsSync, readFileSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CellCursor } from '../csv/cells.js';
import { readBlocks } from './records.js';

const source = { path: 'test.csv', separator: ',', line: 1 };

async function parse(chunks) {
  const rows = [];
  for await (const block of readBlocks(chunks, source)) {
    for (const { start, end, line, blank } of block.records) {
      if (!blank) rows.push([line, ...new CellCursor(source).split(block.bytes, start, end).cells]);
    }
  }
  return rows;
}

test('a cut at any byte leaves every record whole, on its line', async () => {
  const bytes = Buffer.from('1,"a\n2,b"\r\n\r\n3,"""\r\n""",é\r4,5" nail\n , \n5, "x,\ny" \n6,""');
  const rows = [
    [1, '1', 'a\n2,b'],
    [4, '3', '"\r\n"', 'é'],
    [6, '4', '5" nail'],
    [8, '5', 'x,\ny'],
    [10, '6', ''],
  ];
  for (let at = 0; at <= bytes.length; at++) {
    expect(await parse([bytes.subarray(0, at), bytes.subarray(at)]), `cut at ${at}`).toEqual(rows);
  }
  expect(await parse([...bytes].map((byte) => Buffer.of(byte)))).toEqual(rows);
});

test('whatever is written as CSV is read back', async () => {
  const cell = fc.string({ unit: fc.constantFrom('a', ' ', '"', ',', '\n', '\r', 'é'), maxLength: 5 });
  const table = fc.array(fc.array(cell, { maxLength: 3 }), { maxLength: 5 });
  const write = (text) => (/^[ "]| $|[,\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom('\n', '\r\n', '\r'), fc.nat(40), async (tails, end, at) => {
      const rows = tails.map((tail) => ['1', ...tail]);
      const bytes = Buffer.from(rows.map((row) => row.map(write).join()).join(end));
      const read = await parse([bytes.subarray(0, at), bytes.subarray(at)]);
      expect(read.map((row) => row.slice(1))).toEqual(rows);
    }),
    { numRuns: 3000, seed: 1 },
  );
});

test('an unclosed quote is reported with its line', async () => {
  await expect(parse([Buffer.from('1,a\n2,"b\n3,c\n')])).rejects.toThrow(/line 2: this row never ends/);
});

test('csv-spectrum reads right', async ({ skip }) => {
  const folder = new URL('../../../../../shared/data/csv-spectrum/', import.meta.url);
  skip(!existsSync(folder), '../shared/data is absent');
  const names = readdirSync(new URL('csvs', folder));
  expect(names.length).toBeGreaterThan(0);
  for (const name of names) {
    const [header, ...rows] = (await parse([readFileSync(new URL(`csvs/${name}`, folder))])).map((row) => row.slice(1));
    const json = readFileSync(new URL(`json/${name.replace('.csv', '.json')}`, folder), 'utf8');
    const expected = JSON.parse(json);
    expect(
      rows.map((row) => Object.fromEntries(row.map((cell, i) => [header[i], cell]))),
      name,
    ).toEqual(expected);
  }
});
