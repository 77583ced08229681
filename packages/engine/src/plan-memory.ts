import type { Context } from '#api/tasks.js';
import type { Logger } from '#api/tokens.js';
import type { Fields } from '#api/values.js';
import { decodeValue, encodeValue } from './codec.js';
import { copyValue } from './copy.js';
import { FileWatch } from './file-stamps.js';
import type { StampedFiles } from './file-stamps.js';
import { fingerprint } from './fingerprint.js';
import { createLogger } from './logging.js';
import { Recent } from './recent.js';

const MAX_ENTRIES = 32;

type Make<T> = (context: Pick<Context, 'files' | 'logger'>) => Promise<T>;

/** A plan's `context.reuse`, given the plan's own `files`. */
export type Reuse = <T>(key: unknown, make: Make<T>, files: StampedFiles) => Promise<T>;

interface Entry {
  value: Promise<Uint8Array>;
  /** Whether the value was made. What a cancelled plan began may never end, so no other plan waits for that. */
  made: Promise<boolean>;
  watch: FileWatch;
  /** What was logged meanwhile. Every run that takes the value gets the same notices. */
  lines: string[];
}

/** What the plans of a fleet's runs have worked out from files. */
export class PlanMemory {
  private readonly entries = new Recent<Entry>(MAX_ENTRIES);

  /** Gives one plan its `context.reuse`. `code` names all that its keys leave out. */
  async lend<T>(code: string, logger: Logger, plan: (reuse: Reuse) => Promise<T>): Promise<T> {
    let end!: (made: false) => void;
    const ended = new Promise<false>((resolve) => (end = resolve));
    try {
      return await plan(this.reuseFor(code, logger, ended));
    } finally {
      end(false);
    }
  }

  private reuseFor(code: string, logger: Logger, ended: Promise<false>): Reuse {
    return async <T>(key: unknown, make: Make<T>, files: StampedFiles): Promise<T> => {
      const name = fingerprint([code, copyValue(key, 'the key of reuse()')]);
      const known = this.entries.get(name);
      const entry = known && (await isSound(known, files)) ? known : begin(make, files, ended);
      this.entries.set(name, entry);
      try {
        return decodeValue(await entry.value) as T;
      } finally {
        for (const line of entry.lines) replay(line, logger);
      }
    };
  }
}

function begin(make: Make<unknown>, files: StampedFiles, ended: Promise<false>): Entry {
  const watch = new FileWatch(files);
  const lines: string[] = [];
  const context = { files: watch.files, logger: createLogger((line) => lines.push(line)) };
  const value = Promise.resolve(context)
    .then(make)
    .then((it) => encodeValue(it, 'what reuse() made'));
  const made = Promise.race([
    value.then(
      () => true,
      () => false,
    ),
    ended,
  ]);
  return { value, made, watch, lines };
}

async function isSound({ made, watch }: Entry, files: StampedFiles): Promise<boolean> {
  return (await made) && watch.unchanged(files);
}

function replay(line: string, logger: Logger): void {
  const { imru: level, msg, ...fields } = JSON.parse(line) as Fields;
  logger[level as 'info'](fields, msg as string | undefined);
}
