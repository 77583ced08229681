import type { Tally } from '../names/tally.js';

export type SideName = 'users' | 'items';

export type SideTally = Tally<'ratings' | 'sums' | 'partitions'>;
