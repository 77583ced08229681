import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { badOption } from '#api/errors.js';
import { runsIdleSince } from '#store/old-runs.js';
import { checkRemoval, removeRuns } from '#store/remove.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { readMembership } from '#store/workflow/membership.js';
import { plural } from '#text';
import { print, say } from './streams.js';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export function addRemove(program: Command): void {
  program
    .command('rm')
    .argument('[runs...]', 'their ids, as `imru runs` lists them')
    .description('delete runs that are not running, with their trials and steps')
    .option('--older-than <age>', 'delete all in which nothing has happened for this long, such as 12h or 7d', toAgeMs)
    .option('--dry-run', 'list what would be deleted')
    .addHelpText('after', '\nExample:\n  imru rm --older-than 7d --dry-run')
    .action(remove);
}

function toAgeMs(text: string): number {
  const [, count, unit] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (unit) return Number(count) * UNIT_MS[unit]!;
  throw new InvalidArgumentError('Write a number and one of s, m (minutes), h, d and w, as in 7d.');
}

async function remove(
  runIds: string[],
  { olderThan, dryRun }: { olderThan?: number; dryRun?: boolean },
): Promise<void> {
  const byAge = olderThan !== undefined;
  if (byAge === runIds.length > 0) throw badOption('either name the runs to delete, or give --older-than');
  const home = homeOf();
  const chosen = byAge
    ? await runsIdleSince(home, Date.now() - olderThan)
    : [...new Set(runIds)].map((runId) => new RunFolder(home, runId));
  const memberships = await Promise.all(chosen.map((folder) => readMembership(folder)));
  const all = await (dryRun ? checkRemoval : removeRuns)(chosen);
  for (const { parent, loss } of memberships.flatMap((membership) => membership ?? [])) {
    if (loss && !all.some(({ runId }) => runId === parent)) say(`warning: ${loss}`);
  }
  if (!byAge && !dryRun) return;
  for (const { runId } of chosen) print(runId);
  const parts = all.length > chosen.length ? `, and ${all.length - chosen.length} of their trials and steps` : '';
  say(`${dryRun ? 'would delete' : 'deleted'} ${plural(chosen.length, 'run')}${parts}`);
}
