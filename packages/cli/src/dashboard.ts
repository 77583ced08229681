import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { RUN_ID_HELP } from './flags.js';
import { checkOut } from './out-flag.js';
import { print, say } from './streams.js';

export function addDashboard(program: Command): void {
  program
    .command('ui')
    .argument('[run]', 'the run to open on (default: the list of runs)')
    .description('serve the dashboard of live and past runs, to this machine only')
    .option('--port <p>', 'the port to listen on (default: a free one)', toPort)
    .addHelpText('after', '\nFrom another machine: ssh -L 8000:127.0.0.1:8000 HOST, then imru ui --port 8000 there.')
    .action(serve);
  program
    .command('report')
    .argument('<run>', RUN_ID_HELP)
    .description('write the page of a run, a sweep or a pipeline as one file that works offline')
    .requiredOption('--out <file.html>', 'where to write it')
    .action(report);
}

function toPort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

async function serve(runId: string | undefined, { port }: { port?: number }): Promise<void> {
  const home = homeOf();
  if (runId !== undefined) new RunFolder(home, runId).assertExists();
  const { serveDashboard } = await import('#dashboard/server/serve.js');
  const stopped = new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
  const dashboard = await serveDashboard(home, port);
  say(`Serving the runs in ${home}. Ctrl-C stops it.`);
  print(runId === undefined ? dashboard.url : `${dashboard.url}#/runs/${runId}`);
  await stopped;
  await dashboard.close();
}

async function report(runId: string, { out }: { out: string }): Promise<void> {
  await checkOut(out, [new RunFolder(homeOf(), runId).path]);
  const { renderReport } = await import('#dashboard/report.js');
  const { writeOutput } = await import('#disk');
  await writeOutput(out, await renderReport(homeOf(), runId));
  say(`Wrote ${out}.`);
}
