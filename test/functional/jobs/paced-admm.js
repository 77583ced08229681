// The ADMM example, which crawls until the file named by $GATE exists, so that a test can act in the middle of it.
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { defineJob } from 'imru';
import admm from '../../../examples/admm-lasso.js';

class Paced extends admm.update {
  async update(total, context) {
    if (!existsSync(process.env.GATE)) await setTimeout(300);
    return super.update(total, context);
  }
}

export default defineJob({ ...admm, module: import.meta.url, update: Paced });
