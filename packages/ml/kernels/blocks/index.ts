export { accumulate, center, score, square } from './rows';
export { accumulateExactly, choleskyRow, subtractExactly } from './exact';
export { absorb, gram } from './columns';
