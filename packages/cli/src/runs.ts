import type { Command } from 'commander';
import { badOption } from '#api/errors.js';
import { cellOf, differingParams, namesIn, rankOf, sortBy } from '#store/comparison.js';
import type { Cell, Cells } from '#store/comparison.js';
import { unreadable } from '#store/files.js';
import { toJson } from '#store/json.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { readParamCells } from '#store/run-params.js';
import { readEach, readStatus } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { readWorkflow } from '#store/workflow/read.js';
import { judged, readVerdicts } from '#store/workflow/verdicts.js';
import type { Verdict } from '#store/workflow/verdicts.js';
import { formatDuration, formatTable, plural } from '#text';
import { print, say } from './streams.js';
import { formatNumber, formatTime } from './text.js';

interface Flags {
  all?: boolean;
  sort?: string;
  desc?: boolean;
  json?: boolean;
}

type Stored = RunStatus & { params?: Cells; trial?: Verdict };
/** As the table shows it. JSON keeps the run's own status and metrics, with its sweep's verdict beside them. */
type Listed = Omit<Stored, 'status'> & { status: string; stored: Stored };
type Column = [title: string, cell: (run: Listed) => string];

const MAX_CELL_LENGTH = 40;

export function addRuns(program: Command): void {
  program
    .command('runs')
    .description('list the stored runs, sweeps and pipelines')
    .option('--all', 'list the runs of trials and steps too')
    .option('--sort <metric>', 'sort by this metric or parameter, lowest first, and show the parameters that differ')
    .option('--desc', 'with --sort, highest first')
    .option('--json', 'print JSON')
    .action(listRuns);
}

async function listRuns(flags: Flags): Promise<void> {
  const { sort, desc, json } = flags;
  if (desc && sort === undefined) throw badOption('--desc needs --sort METRIC');
  const newest = sortBy(await readRuns(flags), ({ createdAt }) => createdAt, true);
  if (newest.length === 0) return json ? print('[]') : say(`There are no runs in ${homeOf()}.`);
  const runs = sort === undefined ? newest : sortBy(newest, keyOf(newest, sort, flags), desc);
  if (json) return print(toJson(runs.map(({ stored }) => stored)));
  const columns: Column[] = [
    ['RUN', (run) => run.runId],
    ['JOB', (run) => (run.kind === 'sweep' ? `sweep of ${run.job}` : run.job)],
    ['STATUS', (run) => run.status],
    ...(sort === undefined ? [] : comparedColumns(runs, sort)),
    ['ROUNDS', formatProgress],
    ['TIME', (run) => formatDuration(run.durationMs)],
    ['STARTED', (run) => formatTime(run.createdAt)],
  ];
  print(formatTable([columns.map(([title]) => title), ...runs.map((run) => columns.map(([, cell]) => cell(run)))]));
}

async function readRuns({ all, sort }: Flags): Promise<Listed[]> {
  const home = homeOf();
  const found = await readEach(RunFolder.list(home), async (folder) => {
    let run: Stored | undefined;
    try {
      if (all || folder.readRecord().parent === undefined) run = await readStatus(folder);
      if (run && !run.kind && sort !== undefined) run.params = await readParamCells(folder);
    } catch (error) {
      say(`warning: ${unreadable(folder.path, error).message}`);
    }
    // A run whose plan cannot be read is still listed.
    return run;
  });
  const runs = found.filter((run) => run !== undefined);
  const verdicts = await readVerdicts(runs, async (parent) => readWorkflow(new RunFolder(home, parent)));
  return runs.map((run) => {
    const trial = verdicts.get(run.runId);
    return { ...judged(run, trial), stored: { ...run, trial } };
  });
}

function keyOf(runs: Listed[], name: string, { all }: Flags): (run: Listed) => Cell {
  const metrics = namesIn(runs.map((run) => run.metrics));
  if (metrics.includes(name)) return (run) => rankOf(cellOf(run.metrics, name));
  if (namesIn(runs.map((run) => run.params)).includes(name)) return (run) => cellOf(run.params, name);
  const known = metrics.length > 0 ? `their metrics are ${metrics.join(', ')}` : 'they report no metrics';
  const more = !all && runs.some(({ kind }) => kind) ? '; --all lists trials and steps too' : '';
  throw badOption(`no listed run has a metric or a parameter named ${JSON.stringify(name)}: ${known}${more}`);
}

/** What was sorted by, and the parameters that differ between the runs that have it. */
function comparedColumns(runs: Listed[], sort: string): Column[] {
  const field = runs.some((run) => cellOf(run.metrics, sort) !== undefined) ? 'metrics' : 'params';
  const params = differingParams(runs.filter((run) => cellOf(run[field], sort) !== undefined));
  const column = (name: string, of: typeof field): Column => [name, (run) => formatCell(cellOf(run[of], name))];
  const others = params.filter((name) => field === 'metrics' || name !== sort);
  return [column(sort, field), ...others.map((name) => column(name, 'params'))];
}

function formatProgress({ kind, parts, rounds }: Listed): string {
  return parts ? `${parts.ended}/${plural(parts.total, kind === 'sweep' ? 'trial' : 'step')}` : String(rounds);
}

function formatCell(value: Cell = ''): string {
  if (typeof value === 'number') return formatNumber(value);
  // Paths, the commonest long values, differ at their ends.
  const half = MAX_CELL_LENGTH / 2;
  return value.length > MAX_CELL_LENGTH ? `${value.slice(0, half - 1)}…${value.slice(-half)}` : value;
}
