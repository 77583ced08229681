import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, root } from './pages.js';

for (const [path, make] of Object.entries(PAGES)) writeFileSync(join(root, path), await make());
