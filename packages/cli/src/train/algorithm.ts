import type { Command } from 'commander';

/** A subcommand of `imru train`. */
export interface Algorithm<Result> {
  /** Also the name of its job, of that job's export from imru/ml, and of its kind of model. */
  readonly name: string;
  readonly description: string;
  /** The help for what all algorithms share. An optional flag without help is not offered. */
  readonly help: { data: string; maxRounds: string; tol: string; validate?: string };
  readonly examples: readonly string[];
  /** Adds its own flags. Each becomes the job's parameter of the same name, in camelCase. */
  addFlags(command: Command): void;
  /** The result, for a person to read. */
  summarize(result: Result): string;
}
