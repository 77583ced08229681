import { resolve } from 'node:path';
import { isRecord } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import { hashRange, localFiles } from '#engine/local-files.js';
import type { Plan } from '#engine/plan.js';
import { FILE_PIECE_BYTES, identify } from '#protocol/files.js';
import type { FileReply, FileRequest } from '#protocol/files.js';

/** Gives evaluators the files that the run names, and no others: a host must not be able to read the driver's disk. */
export class FileServer {
  private named?: Set<string>;

  constructor(
    private readonly plan: Plan,
    private readonly cwd: string,
  ) {}

  async answer({ id, operation, path: given, start, end }: FileRequest): Promise<[FileReply, Uint8Array?]> {
    try {
      const path = resolve(this.cwd, given);
      if (!this.names.has(path)) {
        const message = `${path} is in neither the run's params nor its plan, so the driver does not serve it`;
        return [{ id, error: { code: 'EACCES', message } }];
      }
      if (operation === 'identify') return [{ id, identity: await identify(path) }];
      if (operation === 'stamp') return [{ id, stamp: await localFiles.stamp(path) }];
      if (operation === 'hash') return [{ id, hash: await hashRange(path, start, end) }];
      const chunks: Buffer[] = [];
      for await (const chunk of localFiles.read(path, { start, end: Math.min(end, start + FILE_PIECE_BYTES) }))
        chunks.push(chunk);
      return [{ id }, Buffer.concat(chunks)];
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return [{ id, error: { code, message } }];
    }
  }

  private get names(): Set<string> {
    const { params, parts, inMemory } = this.plan;
    return (this.named ??= new Set(
      [...stringsIn([params, inMemory ? [] : parts.map(decodeValue)])].map((text) => resolve(this.cwd, text)),
    ));
  }
}

function* stringsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
    for (const item of value) yield* stringsIn(item);
  } else if (isRecord(value)) yield* stringsIn(Object.values(value));
}
