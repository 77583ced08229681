import { resolve } from 'node:path';
import { CodedError, InputError } from '#api/errors.js';
import { stringsIn } from '#api/values.js';
import { isS3 } from '#disk';
import { decodeValue } from '#engine/codec.js';
import { hashRange, localFiles } from '#engine/local-files.js';
import type { Plan } from '#engine/plan.js';
import { FILE_PIECE_BYTES, identify } from '#protocol/files.js';
import type { FileReply, FileRequest } from '#protocol/files.js';
import type { Network } from '#protocol/network.js';
import { Objects } from '#s3';
import { currentAccess } from '#s3/access.js';

type Answer = [Omit<FileReply, 'id'>, Uint8Array?];

/** The start of a bucket's name, or of an expression that gives one. The code that imru adds to a bundle has neither. */
const BUCKET_IN_CODE = /s3:\/\/[\w$]/;

/**
 * Gives evaluators the files that the run names, and no others: a host must not be able to read the driver's disk.
 * Likewise, it gives another host access to S3 only for a run that names a bucket.
 */
export class FileServer {
  private named?: { paths: Set<string>; hasBucket: boolean };
  private readonly objects: Objects;

  constructor(
    private readonly plan: Plan,
    private readonly cwd: string,
    private readonly code: string,
  ) {
    this.objects = new Objects(plan.objects);
  }

  /** `network` is absent on one machine. */
  async answer(request: FileRequest, network?: Network): Promise<[FileReply, Uint8Array?]> {
    const { id, operation, path } = request;
    try {
      const asksForS3 = operation === 'access' || isS3(path);
      const [reply, bytes] = await (asksForS3 ? this.ofS3(request, network) : this.ofDisk(request));
      return [{ id, ...reply }, bytes];
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const fatal = error instanceof CodedError ? error.code : error instanceof InputError ? 'BAD_INPUT' : undefined;
      return [{ id, error: { code, message, fatal } }];
    }
  }

  private async ofDisk({ operation, path: given, start, end }: FileRequest): Promise<Answer> {
    const path = resolve(this.cwd, given);
    if (!this.names.paths.has(path)) {
      const message = `${path} is in neither the run's params nor its plan, so the driver does not serve it`;
      return [{ error: { code: 'EACCES', message } }];
    }
    if (operation === 'identify') return [{ identity: await identify(path) }];
    if (operation === 'stamp') return [{ stamp: await localFiles.stamp(path) }];
    if (operation === 'stat') return [{ stat: await localFiles.stat(path) }];
    if (operation === 'list') return [{ entries: await localFiles.list(path) }];
    if (operation === 'hash') return [{ hash: await hashRange(path, start, end) }];
    const chunks: Buffer[] = [];
    for await (const chunk of localFiles.read(path, { start, end: Math.min(end, start + FILE_PIECE_BYTES) }))
      chunks.push(chunk);
    return [{}, Buffer.concat(chunks)];
  }

  /** An evaluator reads S3 itself, so it needs only the version of each object and the access. */
  private async ofS3({ operation, path }: FileRequest, network?: Network): Promise<Answer> {
    if (network && !this.names.hasBucket) {
      throw new InputError(
        "no s3:// path is in the run's params, its plan or its code, so its hosts get no access to S3; pass the path as a parameter",
      );
    }
    if (operation !== 'access') return [{ stat: await this.objects.stat(path) }];
    const access = await currentAccess(path);
    if (!network || network.keys || !access.credentials) return [{ access }];
    const lack = 'credentials travel only on an encrypted link; leave out --no-encryption';
    return [{ access: { ...access, credentials: undefined, lack } }];
  }

  private get names(): NonNullable<FileServer['named']> {
    if (this.named) return this.named;
    const { params, parts, inMemory, objects } = this.plan;
    const texts = [...stringsIn([params, inMemory ? [] : parts.map(decodeValue)])];
    const hasBucket = objects !== undefined || texts.some(isS3) || BUCKET_IN_CODE.test(this.code);
    return (this.named = { paths: new Set(texts.map((text) => resolve(this.cwd, text))), hasBucket });
  }
}
