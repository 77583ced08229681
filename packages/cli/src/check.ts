import type { Command } from 'commander';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { Fields } from '#api/values.js';
import type { CheckOptions, CheckReport } from '#driver/check.js';
import type { Finding } from '#engine/check/finding.js';
import { unstarted } from '#engine/failure.js';
import { toJson } from '#store/json.js';
import { plural } from '#text';
import { addPlanFlags, addSetFlag, toNumber } from './flags.js';
import { printReport } from './report.js';
import { print, reserveStdout, say } from './streams.js';
import { formatThrown } from './text.js';

export function addCheck(program: Command): void {
  addPlanFlags(addSetFlag(program.command('check')))
    .description('test that a job gives the same bits through a recovery')
    .argument('<job>', 'a module that exports the job, or the name of an algorithm of imru/ml')
    .option('--rounds <n>', 'the most rounds of each trial (default: 20)', toNumber)
    .option('--json', 'print the report as JSON, alone, on stdout')
    .addHelpText(
      'after',
      `
Examples:
  imru check job.ts --set rate=0.1 --rounds 50
  imru check kmeans --set file=points.csv --set k=5

Exit codes: 0 passed, 1 a finding or a failed job, 2 bad usage or input.`,
    )
    .action(async (job: string, { set, json, ...options }: CheckOptions & { set?: Fields; json?: boolean }) => {
      reserveStdout();
      const { checkJob } = await import('#driver/check.js');
      const onTrial = (name: string): void => say(`trial: ${name}`);
      const onWarning = (message: string): void => say(`warning: ${message}`);
      const report = await checkJob((await builtIn(job)) ?? job, { ...options, params: set, onTrial, onWarning });
      const { finding, error } = report;
      if (error) printReport(unstarted('', error), {});
      if (finding) process.exitCode = 1;
      if (json) print(toJson(report));
      else if (!error) print(finding ? formatFinding(finding) : formatPass(report));
    });
}

/** Every job that imru/ml exports goes by its name. A path has a dot or a slash. */
async function builtIn(name: string): Promise<Job | undefined> {
  if (/[./\\]/.test(name)) return undefined;
  const exported: unknown[] = Object.values(await import('#ml'));
  return exported.filter(isJob).find((job) => job.name === name);
}

function formatPass({ job, rounds, partitions = 0, trials, finished }: CheckReport): string {
  const scope = `${plural(rounds, 'round')} on ${plural(partitions, 'partition')}`;
  const rest = finished ? '' : '\nThe job goes on after that; --rounds checks more of it.';
  return `${job} passed: ${scope} gave the same bits in ${trials.length} trials.${rest}`;
}

function formatFinding({ code, message, difference, site, thrown, cause, fix }: Finding): string {
  const details = [
    difference,
    site && `at ${site}`,
    thrown && formatThrown(thrown),
    `Likely cause: ${cause}.`,
    `Fix: ${fix}.`,
  ];
  return [`${code}: ${message}`, ...details.filter(Boolean)].join('\n').replaceAll('\n', '\n  ');
}
