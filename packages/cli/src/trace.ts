import type { Command } from 'commander';
import { badOption } from '#api/errors.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import type { ChromeEvent } from '#trace/chrome.js';
import type { TraceSummary } from '#trace/summary.js';
import { RUN_ID_HELP } from './flags.js';
import { checkOut } from './out-flag.js';
import { say } from './streams.js';

const PIECE_LENGTH = 64 * 1024;

export function addTrace(program: Command): void {
  program
    .command('trace')
    .description("export a run's spans in Chrome's trace-event format, for Perfetto")
    .argument('<run>', RUN_ID_HELP)
    .requiredOption('--out <file.json>', 'the file to write')
    .addHelpText('after', '\nExample:\n  imru trace 20260101-120000-a1b2c3 --out trace.json')
    .action(exportTrace);
}

async function exportTrace(runId: string, { out }: { out: string }): Promise<void> {
  const [{ readTrace }, { chromeEvents }, { writeOutput }] = await Promise.all([
    import('#trace/read.js'),
    import('#trace/chrome.js'),
    import('#disk'),
  ]);
  const folder = new RunFolder(homeOf(), runId);
  folder.assertExists();
  await checkOut(out, [folder.path]);
  const trace = readTrace(folder);
  if (!trace) {
    const why = folder.readRecord().kind
      ? 'only the runs of its trials or steps have one, and `imru status` names them'
      : 'it ran with --no-trace or an older imru, or no attempt of it has opened';
    throw badOption(`run ${runId} has no trace: ${why}`);
  }
  await writeOutput(out, toJsonPieces(chromeEvents(trace)));
  say(`Wrote ${out}. Open it at https://ui.perfetto.dev.`);
}

async function* toJsonPieces(events: Iterable<ChromeEvent>): AsyncGenerator<string> {
  let piece = '{"displayTimeUnit":"ms","traceEvents":[';
  let separator = '\n';
  for (const event of events) {
    piece += separator + JSON.stringify(event);
    separator = ',\n';
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield `${piece}\n]}\n`;
}

/** What `imru status` adds from the trace, as data and as rows of its table. A run's status never depends on it. */
export async function traceStatus(folder: RunFolder): Promise<{ trace?: TraceSummary; rows: string[][] }> {
  const [{ readTrace }, { summarizeTrace }, { formatShare }] = await Promise.all([
    import('#trace/read.js'),
    import('#trace/summary.js'),
    import('#trace/words.js'),
  ]);
  try {
    const read = readTrace(folder);
    if (!read) return { rows: [] };
    const trace = summarizeTrace(read);
    const share = (idleness?: number): string => (idleness === undefined ? 'not known' : formatShare(idleness));
    const each = trace.evaluators.flatMap(({ role, idleness }) => (role === 'mapper' ? (idleness ?? []) : []));
    const range = each.length > 1 ? ` (${share(Math.min(...each))} to ${share(Math.max(...each))})` : '';
    const idleness = `mappers ${share(trace.idleness.mappers)}${range}, update ${share(trace.idleness.update)}`;
    return {
      trace,
      rows: [
        ['idleness', idleness],
        ['limit', trace.sentence],
      ],
    };
  } catch (error) {
    say(`warning: ${(error as Error).message}`);
    return { rows: [] };
  }
}
