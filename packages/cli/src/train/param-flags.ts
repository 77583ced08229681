import { Option } from 'commander';
import type { Command } from 'commander';
import type { Fields } from '#api/values.js';
import type { Param, Params } from '#ml/params.js';
import { flagOf } from '#text';
import { toNumber } from '../flags.js';

/** A repeated flag adds to the list. */
export const toNames = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')];

const toSeparator = (text: string) => (/^(tab|\\t)$/i.test(text) ? '\t' : text);

const PARSERS: Partial<Record<Param['form'], (text: string) => unknown>> = {
  number: toNumber,
  names: toNames,
  separator: toSeparator,
};
const PLACEHOLDERS: Partial<Record<Param['form'], string>> = { number: 'n', names: 'a,b' };

/** Each flag gives the parameter of the same name, in camelCase. The job applies the defaults and the rules. */
export function addParamFlags(command: Command, params: Params): Command {
  for (const [name, param] of Object.entries(params)) {
    if (param.form === 'value') continue;
    const option = new Option(usageOf(name, param), helpOf(param)).hideHelp(param.help === undefined);
    const parse = PARSERS[param.form];
    if (parse) option.argParser(parse);
    command.addOption(option.helpGroup(param.group ?? 'Options:'));
  }
  return command;
}

function usageOf(name: string, { form, as = PLACEHOLDERS[form] ?? 'name', default: usual }: Param): string {
  const flag = flagOf(name);
  if (form !== 'toggle') return `${flag} <${as}>`;
  return usual ? flag.replace('--', '--no-') : flag;
}

function helpOf({ form, help = '', default: usual }: Param): string {
  if (usual === undefined || form === 'toggle') return help;
  const isTiny = typeof usual === 'number' && usual > 0 && usual < 0.001;
  return `${help} (default: ${isTiny ? usual.toExponential() : JSON.stringify(usual)})`;
}

/** Parts the flags that `addParamFlags` added from the options of the run. */
export function splitFlags(flags: Fields, declared: Params): { params: Fields; options: Fields } {
  const [params, options]: [Fields, Fields] = [{}, {}];
  for (const [name, value] of Object.entries(flags)) (name in declared ? params : options)[name] = value;
  return { params, options };
}
