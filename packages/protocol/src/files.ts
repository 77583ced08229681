// How an evaluator asks for the driver's files, and for its access to S3. These messages share the control link, behind
// a tag of their own, and never reach the driver's core, its log or its trace.
import { stat } from 'node:fs/promises';
import type { FileEntry, FileStat } from '#api/files.js';
import type { ErrorCode } from '#api/report.js';
import { decodeValue } from '#engine/codec.js';
import { stampOf } from '#engine/file-stamps.js';
import type { Access } from '#s3/credentials.js';

export const FILE_TAG = 'file';

/** The most that one `read` may ask for. */
export const FILE_PIECE_BYTES = 2 * 1024 * 1024;

export interface FileRequest {
  id: number;
  operation: 'identify' | 'stamp' | 'hash' | 'read' | 'stat' | 'list' | 'access';
  /** For `access`, the id of the one that S3 has refused, if any. */
  path: string;
  start: number;
  end: number;
}

/** What `read` has read follows as a raw frame. */
export interface FileReply {
  id: number;
  identity?: FileIdentity;
  stamp?: string;
  hash?: string;
  stat?: FileStat;
  entries?: FileEntry[];
  access?: Access;
  /** `fatal` is set if a retry cannot help. */
  error?: { code?: string; message: string; fatal?: ErrorCode };
}

export interface FileIdentity {
  size: number;
  /** Equal on two hosts only when both see one file, through a shared filesystem. */
  stamp: string;
}

export async function identify(path: string): Promise<FileIdentity> {
  const stats = await stat(path, { bigint: true });
  return { size: Number(stats.size), stamp: stampOf(stats) };
}

/** Undefined for any other message. */
export function readFileMessage<M extends FileRequest | FileReply>([tag, body]: Buffer[]): M | undefined {
  try {
    const message = body && String(tag) === FILE_TAG ? (decodeValue(body) as M) : undefined;
    return typeof message?.id === 'number' ? message : undefined;
  } catch {
    return undefined;
  }
}
