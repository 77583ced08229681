import type { Command } from 'commander';
import { FORMAT_PARAMS } from '#ml/table/format-params.js';
import { addParamFlags } from './param-flags.js';

export { toNames } from './param-flags.js';

export function addFormatFlags(command: Command): Command {
  return addParamFlags(command, FORMAT_PARAMS);
}
