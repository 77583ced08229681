import type { Command } from 'commander';
import { RUNTIME_FLAGS } from '#driver/runtimes/registry.js';
import { flagOf } from '#text';

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Where evaluators run. They are named as the options of `run` are. */
export function addRuntimeFlags(command: Command): Command {
  command.optionsGroup('Clusters:');
  for (const [name, { value, help, repeatable, negatedHelp }] of Object.entries(RUNTIME_FLAGS)) {
    const usage = value ? `${flagOf(name)} ${value}` : flagOf(name);
    if (repeatable) command.option(usage, `${help} (repeatable)`, collect);
    else command.option(usage, help);
    if (negatedHelp) command.option(`--no-${usage.slice(2)}`, negatedHelp);
  }
  return command.optionsGroup('Options:');
}
