import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { anchorOf } from '../../scripts/docs/markdown.js';
import { root } from '../functional/harness.js';
import { proseOf } from './markdown.js';

const PAGES = globSync(['*.md', '{docs,examples}/*.md'], { cwd: root });

const read = (path) => proseOf(readFileSync(resolve(root, path), 'utf8'));

const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading.replace(/\]\(.*?\)/g, '')));

function linksOf(prose) {
  const targets = [...prose.replace(/`[^`]*`/g, '').matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.filter((target) => !URL.canParse(target));
}

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const file = path ? resolve(root, dirname(page), path) : resolve(root, page);
  return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

const brokenLinks = (page, prose) => linksOf(prose).filter((link) => !resolves(page, link));

test.each(PAGES)('every relative link and anchor of %s resolves', (page) => {
  expect(brokenLinks(page, read(page))).toEqual([]);
});

test('a missing file or heading is found', () => {
  const prose = '[a](#limits) [`b`](docs/none.md) [c](docs/commands.md#imru-run) [d](docs/commands.md#none) `[e](f)`';
  expect(brokenLinks('README.md', prose)).toEqual(['docs/none.md', 'docs/commands.md#none']);
});

test('the README leads to every page, but for those that only contributors need', () => {
  const linked = linksOf(read('README.md')).map((link) => link.split('#')[0]);
  expect(
    PAGES.filter((page) => ![...linked, 'README.md', 'docs/formats.md', 'docs/algorithms.md'].includes(page)),
  ).toEqual([]);
});
