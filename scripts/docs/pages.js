import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { commandsPage } from './commands.js';
import { exportsPage } from './exports.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const generated = async (text) =>
  format(`<!-- Written by \`npm run docs\`. Edit the source, not this page. -->\n\n${await text}`, {
    parser: 'markdown',
  });

/** What makes each generated page from the built packages, by the page's path. */
export const PAGES = {
  'docs/commands.md': () => generated(commandsPage()),
  'docs/exports.md': () => generated(exportsPage(root)),
};
