import type { AlsResult } from '#ml';
import { toNumber } from '../flags.js';
import type { Algorithm } from './algorithm.js';
import { addListFlags } from './list-flags.js';
import { rounded } from './summary.js';

export const als: Algorithm<AlsResult> = {
  name: 'als',
  description: 'factorise ratings by alternating least squares',
  help: {
    data: 'rows of a user, an item and a rating: files, folders or globs',
    maxRounds: 'the most alternations between users and items (default: 100)',
    tol: 'stop when an alternation lowers the loss by less than this share (default: 1e-4)',
    validate: 'report the RMSE on these held-out ratings',
  },
  examples: [
    'ratings.dat --rank 10 --validate held-out.dat --out model.json',
    'reviews.csv --rank 8 --l2 0.05 --columns reader,title --label stars',
  ],

  addFlags(command) {
    command
      .requiredOption('--rank <r>', 'how many factors each user and item has', toNumber)
      .option('--l2 <x>', 'the penalty on squared factors, for each rating (default: follows the noise)', toNumber);
    addListFlags(command, (group) =>
      group
        .option('--columns <user,item>', 'the columns of names, by name or position', (text) => text.split(','))
        .option('--label <column>', 'the column of ratings')
        .option('--drop-missing', 'leave out rows that lack a user, an item or a rating')
        .option('--decimal <mark>', '"." or "," (default: detected)'),
    );
  },

  summarize({ rows, l2, rmse, users, items }) {
    const size = `${rows} ratings of ${Object.keys(items).length} items by ${Object.keys(users).length} users`;
    return `${size}\ntraining RMSE ${rounded(rmse)}, with l2 ${rounded(l2)}; --json or --out gives the factors`;
  },
};
