// A block holds ROWS rows of `stride` bytes, a multiple of 16: the features, a 1 for the intercept, and perhaps a 0.
export const ROWS: usize = 64;
