import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { checkOutput, writeOutput } from './output-file.js';
import { replaceFile, replaceFileSync } from './replace-file.js';

let folder;
const at = (name) => join(folder, name);
const read = (name) => fs.readFileSync(at(name), 'utf8');
beforeEach(() => void (folder = fs.mkdtempSync(join(tmpdir(), 'test-'))));
afterEach(() => fs.rmSync(folder, { recursive: true }));

const inTurn = async (path, text) => replaceFileSync(path, text);

test.each([replaceFile, inTurn, writeOutput])('%o spares its neighbours, and leaves no draft', async (write) => {
  fs.writeFileSync(at('x.tmp'), 'mine');
  await write(at('x'), 'old');
  await write(at('x'), 'new');
  await expect(write(at('x'), 5)).rejects.toThrow('argument');
  expect([read('x'), read('x.tmp')]).toEqual(['new', 'mine']);
  expect(fs.readdirSync(folder).sort()).toEqual(['x', 'x.tmp']);
});

test('an output keeps its links and its mode, also where a link leads to no file yet', async () => {
  fs.mkdirSync(at('models/deep'), { recursive: true });
  fs.symlinkSync('models/deep', at('short'));
  fs.symlinkSync('../v2', at('short/latest'));
  fs.symlinkSync('short/latest', at('x'));
  await writeOutput(at('x'), 'first');
  fs.chmodSync(at('x'), 0o666);
  await writeOutput(at('x'), 'second');
  expect(read('models/v2')).toBe('second');
  expect(fs.readlinkSync(at('x'))).toBe('short/latest');
  expect(fs.statSync(at('x')).mode & 0o777).toBe(0o666);
});

test('an output that cannot be written is refused with the cause', async () => {
  fs.symlinkSync('loop', at('loop'));
  fs.symlinkSync('gone/x', at('astray'));
  await expect(checkOutput(at('loop'), [])).rejects.toThrow('links');
  await expect(checkOutput(at('astray'), [])).rejects.toThrow('its folder does not exist');
  await expect(writeOutput(folder, '')).rejects.toThrow('it is not a file');
});
