import { NUMBER, NUMBERS, TEXT, listOf } from '../schema.js';

export type { LinearResult } from '#predict';

export const MODEL_FIELDS = { features: listOf(TEXT), coefficients: NUMBERS, intercept: NUMBER };
