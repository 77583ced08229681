import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { CELLS_OF, bundle, casesWithAnswers } from '../bundles.js';
import { project } from '../functional/harness.js';
import { openPage } from './harness.js';

test("imru/predict gives the CLI's numbers in Chromium, whatever its time zone", async () => {
  const { cases, answers } = await casesWithAnswers();
  const program = `import { fromJSON } from 'imru/predict';
    document.body.textContent = JSON.stringify(${cases}.map(({ json, rows }) => (${CELLS_OF})(fromJSON(json), rows)));`;
  const { code } = await bundle(program, { platform: 'browser', minify: true });
  const folder = project({ 'page.html': `<!doctype html><meta charset="utf-8"><body><script>${code}</script>` });
  const { page } = await openPage(pathToFileURL(join(folder, 'page.html')).href, { timezoneId: 'Pacific/Chatham' });
  expect(JSON.parse(await page.textContent('body'))).toEqual(answers);
});
