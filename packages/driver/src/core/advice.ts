// What to try when a failure keeps happening. Each piece must be true of the case that it is given for.
import { adviceOnShortage } from '#engine/shortages.js';
import type { Member } from './pool.js';
import type { CoreConfig, Eviction, Exit } from './types.js';

export interface Advice {
  advice: string;
  /** Flags with which a resume may get past the failure. */
  resumeWith?: string[];
}

/** The most that Node gives its heap unless it is told. */
const DEFAULT_HEAP_MB = 4096;
/** The share of an evaluator's memory that advice fills with data. Rounds need the rest. */
const DATA_SHARE = 0.75;

const NEW_RUN = 'a resume runs the stored code, so start a new run once it is mended';
export const NETWORK_ADVICE = 'check the network and firewalls between the hosts';

export function adviceOnThrow(message: string): string {
  const ifPassing = adviceOnShortage(message) ?? 'raise --max-retries if the cause passes';
  return `${ifPassing}; if the fault is in the job, ${NEW_RUN}`;
}

export function adviceOnLoss(member: Member, exit: Exit | Eviction, config: CoreConfig): Advice {
  if (exit.outOfMemory) return adviceOnMemory(member, config);
  const shortage = adviceOnShortage(`${exit.reason} ${exit.detail}`);
  return { advice: exit.advice ?? shortage ?? adviceOnExit(exit, `\`${config.logsCommand}\``) };
}

function adviceOnExit(exit: Exit | Eviction, logs: string): string {
  switch ('evicted' in exit ? exit.evicted : undefined) {
    case 'hung':
    case 'unstopped':
      return `raise --round-timeout-ms, or look for an endless loop or wait; ${NEW_RUN}`;
    case 'undisposed':
      return `see that dispose() returns; ${NEW_RUN}`;
    case 'broken':
      return "mend what the top level of the job's module needs";
    case 'silent':
      return 'check the host, or raise --heartbeat-timeout-ms';
    case 'cut-off':
      return NETWORK_ADVICE;
    case undefined:
  }
  if (exit.reason.startsWith('uncaught '))
    return `await every promise that a task starts, or handle its errors (${logs} has the stack); ${NEW_RUN}`;
  if (exit.reason.startsWith('exit code ')) return `look for process.exit() or a crash in ${logs}; ${NEW_RUN}`;
  if (exit.reason === 'SIGKILL')
    return 'see what killed it; if the system ran out of memory, use more hosts or less data';
  return `check the host, and look for a crash in ${logs}`;
}

/** More partitions alone never lessen the data that an evaluator holds. */
function adviceOnMemory({ slot, loaded, online }: Member, { memoryMb, parts }: CoreConfig): Advice {
  const limit = memoryMb === undefined ? "Node's default heap" : `${memoryMb} MB`;
  const advise = (what: string, factor: number, otherwise = ''): Advice => {
    const neededMb = Math.ceil((factor * (memoryMb ?? DEFAULT_HEAP_MB)) / 100) * 100;
    const advice = `${what}: raise --memory-mb (try ${neededMb})${otherwise}`;
    return { advice, resumeWith: ['--memory-mb', String(neededMb)] };
  };
  if (!online) return advise(`Node and the job's module alone need more than ${limit}`, 4);
  const held = slot?.partitions.length ?? 0;
  if (held === 0) return advise(`${slot?.index === 0 ? 'the update task' : 'it'} needs more than ${limit}`, 2);
  const finer = ', or start a new run with both more --partitions and more --evaluators';
  if (loaded.size === 0) return advise(`not even one partition loads in ${limit}`, 2 * held, finer);
  if (held === 1) return advise(`one partition and its round need more than ${limit}`, 2, finer);
  if (loaded.size >= held) {
    return advise(`its ${held} partitions load, but a round needs more than ${limit}`, 2, ' or --evaluators');
  }
  const evaluators = Math.ceil(parts.length / Math.max(1, Math.floor(DATA_SHARE * loaded.size)));
  const what = `its evaluator must hold ${held} partitions, and ${loaded.size} fit in ${limit}`;
  return advise(what, held / loaded.size, ` or --evaluators (try ${evaluators})`);
}
