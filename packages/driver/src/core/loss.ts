/** What a runtime knows of an evaluator's end, beside the reason. */
export interface Loss {
  /** Its host went, so no task is to blame. */
  withHost?: boolean;
  /** A scheduler took its place back, as in a pre-emption. That costs no retry while the run makes progress. */
  reclaimed?: boolean;
  /** Its fleet took it back for another run. That never counts as a failed launch. */
  recalled?: boolean;
  /** What to try if it keeps happening. */
  advice?: string;
}
