import { CodedError, InputError } from '#api/errors.js';
import type { FileEntry, FileStat } from '#api/files.js';
import type { StampedFiles } from '#engine/file-stamps.js';
import { hashRange, localFiles, withObjects } from '#engine/local-files.js';
import { FILE_PIECE_BYTES, identify } from '#protocol/files.js';
import type { FileReply, FileRequest } from '#protocol/files.js';
import { Objects } from '#s3';
import { takeAccessFrom } from '#s3/access.js';

type Answer = FileReply & { bytes: Buffer };

/** The driver's files, as an evaluator on another host reads them. */
export class DriverFiles implements StampedFiles {
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private nextId = 0;

  constructor(private readonly send: (request: FileRequest) => void) {}

  /** A new run's `context.files`. An evaluator on the driver's machine reads that machine's disk itself. */
  openForRun(isRemote: boolean): StampedFiles {
    takeAccessFrom(async (refused = '') => check(await this.ask('access', refused)).access!);
    return withObjects(isRemote ? this : localFiles, new Objects([], (path) => this.stat(path)));
  }

  onReply(reply: FileReply, bytes: Buffer): void {
    this.waiting.get(reply.id)?.({ ...reply, bytes });
    this.waiting.delete(reply.id);
  }

  async size(path: string): Promise<number> {
    return check(await this.ask('identify', path)).identity!.size;
  }

  async stat(path: string): Promise<FileStat> {
    return check(await this.ask('stat', path)).stat!;
  }

  async list(path: string): Promise<FileEntry[]> {
    return check(await this.ask('list', path)).entries!;
  }

  async stamp(path: string): Promise<string | undefined> {
    return (await this.ask('stamp', path)).stamp;
  }

  async *read(path: string, { start = 0, end: wanted = Infinity } = {}): AsyncGenerator<Buffer> {
    const theirs = check(await this.ask('identify', path)).identity!;
    const end = Math.min(wanted, theirs.size);
    const ours = await identify(path).catch(() => undefined);
    if (ours?.size === theirs.size && (ours.stamp === theirs.stamp || (await this.isCopy(path, start, end)))) {
      return yield* localFiles.read(path, { start, end });
    }
    const piece = (at: number) =>
      at < end ? this.ask('read', path, at, Math.min(end, at + FILE_PIECE_BYTES)) : undefined;
    // The next piece is on its way while this one is parsed.
    for (let at = start, coming = piece(at); coming;) {
      const current = coming;
      coming = piece((at += FILE_PIECE_BYTES));
      const { bytes } = check(await current);
      if (bytes.length === 0) return;
      yield bytes;
    }
  }

  /** A name and a size prove nothing, so the range is hashed at both ends. */
  private async isCopy(path: string, start: number, end: number): Promise<boolean> {
    const [theirs, ours] = await Promise.all([
      this.ask('hash', path, start, end),
      hashRange(path, start, end).catch(() => ''),
    ]);
    return check(theirs).hash === ours;
  }

  private ask(operation: FileRequest['operation'], path: string, start = 0, end = 0): Promise<Answer> {
    const id = this.nextId++;
    this.send({ id, operation, path, start, end });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }
}

function check(answer: Answer): Answer {
  if (!answer.error) return answer;
  const { code, message, fatal } = answer.error;
  if (fatal !== undefined && fatal !== 'BAD_INPUT') throw new CodedError(fatal, message);
  throw Object.assign(fatal ? new InputError(message) : new Error(message), { code });
}
