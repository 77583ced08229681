export { accumulate, center, score, square } from './rows';
export { accumulateExactly, subtractExactly } from './exact';
export { absorb, gram } from './columns';
