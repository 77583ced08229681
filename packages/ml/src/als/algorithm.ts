import type { Algorithm } from '../descriptor.js';
import { rounded } from '../summary.js';
import { als } from './job.js';
import type { AlsResult } from './update.js';

export const algorithm: Algorithm<AlsResult> = {
  job: als,
  description: 'factorise ratings by alternating least squares',
  examples: [
    'ratings.dat --rank 10 --validate held-out.dat --out model.json',
    'reviews.csv --rank 8 --l2 0.05 --columns reader,title --label stars',
  ],
  holdsOut: true,

  summarize({ rows, l2, rmse, users, items }) {
    const size = `${rows} ratings of ${Object.keys(items).length} items by ${Object.keys(users).length} users`;
    return `${size}\ntraining RMSE ${rounded(rmse)}, with l2 ${rounded(l2)}; --json or --out gives the factors`;
  },

  outline({ rows, l2, rmse, users, items }) {
    const factors = Object.values(items);
    return {
      facts: [
        ['Training ratings', rows],
        ['Users', Object.keys(users).length],
        ['Items', factors.length],
        ['Factors', factors[0]!.length],
        ['Training RMSE', rmse],
        ['l2', l2],
      ],
    };
  },
};
