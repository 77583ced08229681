// Text for people, written alike by the terminal, the dashboard and the algorithms. It imports nothing.
export { formatDuration } from './duration.js';
export { flagOf } from './flag.js';
export { plural } from './plural.js';
export { shellQuote } from './shell-quote.js';
export { formatTable, visible } from './table.js';
