import type { Rule } from '../option-rules.js';
import type { Runtime } from './runtime.js';

/** An option of `run`, and the flag that has its name in kebab-case. */
export interface Flag {
  rule: Rule;
  help: string;
  /** How the help shows its value, as `<file>`. A switch has none. */
  value?: string;
  repeatable?: boolean;
  /** Whether its value is a path on the driver's machine. */
  path?: boolean;
  /** The help of a switch's `--no-` form, if it has one. */
  negatedHelp?: string;
}

/** All that the rest of imru knows of a runtime for other hosts. `registry.ts` lists them. */
export interface RuntimeKind<Options> {
  /** How a program makes one, as `ssh()`. */
  factory: string;
  /** The options that select it. */
  chosenBy: readonly (keyof Options & string)[];
  flags: Record<keyof Options, Flag>;
  /** It also gets the `RemoteOptions`, and no other options. */
  create(options: Options): Runtime;
}

export function rulesOf<Name extends string>(flags: Record<Name, Flag>): Record<Name, Rule> {
  return Object.fromEntries(Object.entries<Flag>(flags).map(([name, { rule }]) => [name, rule])) as Record<Name, Rule>;
}
