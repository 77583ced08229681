/** One of a run's evaluators, by that run's count. It is never used again. */
export type EvaluatorId = number;

/** One run or resume, by its fleet's count. */
export type RunNumber = number;
