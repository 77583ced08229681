import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { setField } from '#api/values.js';
import type { Fields } from '#api/values.js';
import { TypedText } from '#engine/params.js';
import { addRuntimeFlags, collect } from './runtime-flags.js';

export const RUN_ID_HELP = 'its id, as `imru runs` lists it';

export function toNumber(text: string): number {
  const number = Number(text);
  if (text.trim() === '' || Number.isNaN(number)) throw new InvalidArgumentError('It must be a number.');
  return number;
}

function collectParam(text: string, earlier: Fields = {}): Fields {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write NAME=VALUE.');
  setField(earlier, text.slice(0, at), new TypedText(text.slice(at + 1)));
  return earlier;
}

export function addSetFlag(command: Command): Command {
  return command.option('--set <name=value>', 'set a parameter; lists and records as JSON (repeatable)', collectParam);
}

/** The flags that decide the result. */
export function addPlanFlags(command: Command): Command {
  return command
    .option('--partitions <p>', "how many partitions (default: the job's own)", toNumber)
    .option('--seed <s>', 'seeds context.random (default: 0)', toNumber);
}

/** The flags of a new run. They are named as the options of `run` are. */
export function addRunFlags(command: Command): Command {
  return addResumeFlags(
    addPlanFlags(command)
      .option('--run-id <id>', 'name the run')
      .option('--resume', 'with --run-id: start that run, take it on, or give its result'),
  );
}

export function addResumeFlags(command: Command): Command {
  return addRuntimeFlags(command)
    .option(
      '--evaluators <n>',
      'mapper processes, at most one per partition; the update function has one more (default: the cores)',
      toNumber,
    )
    .option('--min-evaluators <n>', 'start once this many are there, and grow onto the rest (default: all)', toNumber)
    .option('--json', 'print the report as JSON, alone, on stdout')
    .optionsGroup('Failures:')
    .option('--max-retries <r>', 'R retries allow R + 1 attempts (default: 10)', toNumber)
    .option('--retry-window-ms <t>', 'recoveries older than this stop counting as retries (default: 3600000)', toNumber)
    .option('--recover-update', 'go on from a checkpoint when the update evaluator is lost (default)')
    .option('--no-recover-update', 'fail instead')
    .option('--max-failed-fraction <f>', 'fail when more of the evaluators than this are lost in one attempt', toNumber)
    .option('--heartbeat-timeout-ms <t>', 'how long an evaluator may be silent (default: 10000)', toNumber)
    .option(
      '--round-timeout-ms <t>',
      'how long a round may take; loading a partition may take ten times that (default: no limit)',
      toNumber,
    )
    .option('--round-limit <n>', 'fail, resumably, if the job has not finished after this many rounds', toNumber)
    .option('--checkpoint-interval-ms <t>', 'the least time between checkpoints (default: 1000)', toNumber)
    .option('--memory-mb <m>', 'the most resident memory of one evaluator, of which imru takes about 80', toNumber)
    .option(
      '--spares <n>',
      'idle evaluators kept warm after the first round, for a quick recovery (default: 1; 0 on a scheduler)',
      toNumber,
    )
    .option('--allow-mixed-platforms', 'accept another V8 version or architecture; bits may differ')
    .option('--fault <spec>', 'inject kill|throw|freeze:task=T,at=POINT[,call=N][,attempts=A] (repeatable)', collect)
    .optionsGroup('Tuning, which never changes the result:')
    .option('--balance', "move partitions from slow or overloaded evaluators (default: the job's own setting)")
    .option('--no-balance', 'never move them')
    .option(
      '--chunk-bytes <b>',
      'the size of the pieces in which large arrays travel (default: 1 MiB; 8 MiB on up to four cores; 128 KiB on a cluster)',
      toNumber,
    )
    .option(
      '--fan-out <f>',
      "the most children of a node in the broadcast and reduction trees (default: by the value's size)",
      toNumber,
    )
    .option('--shared-memory', 'carry values between the evaluators of one Linux host through memory (default)')
    .option('--no-shared-memory', 'use sockets there too')
    .option('--trace', 'record where the time goes, for the timeline and `imru status` (default)')
    .option('--no-trace', 'record nothing of that')
    .optionsGroup('Options:');
}
