import type { Command } from 'commander';
import type { RuntimeOptions } from '#driver/runtimes/registry.js';
import { toJson } from '#store/json.js';
import { formatTable } from '#text';
import { addRuntimeFlags } from './runtime-flags.js';
import { print, say } from './streams.js';

export function addDoctor(program: Command): void {
  addRuntimeFlags(program.command('doctor').option('--json', 'print JSON'))
    .description('check that each host can take part in a run')
    .addHelpText(
      'after',
      '\nExamples:\n  imru doctor --hosts gpu-1,gpu-2\n  imru doctor --slurm --slurm-partition short\n  imru doctor --kubernetes',
    )
    .action(async ({ json, ...options }: RuntimeOptions & { json?: boolean }) => {
      const { doctor } = await import('#driver/doctor.js');
      const checks = await doctor(options, (message) => say(`warning: ${message}`));
      const rows = checks.flatMap(({ host, check, ok, detail, fix }) => [
        [host, check, ok ? 'ok' : 'FAILED', detail],
        ...(fix ? [['', '', 'fix', fix]] : []),
      ]);
      print(json ? toJson(checks) : formatTable([['HOST', 'CHECK', 'RESULT', 'DETAIL'], ...rows]));
      process.exitCode = checks.every(({ ok }) => ok) ? 0 : 1;
    });
}
