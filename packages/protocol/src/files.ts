// How an evaluator on another host asks for the driver's files. These messages share the control link, behind a tag
// of their own, and never reach the driver's core.
import { stat } from 'node:fs/promises';
import { decodeValue } from '#engine/codec.js';
import { stampOf } from '#engine/file-stamps.js';

export const FILE_TAG = 'file';

/** The most that one `read` may ask for. */
export const FILE_PIECE_BYTES = 2 * 1024 * 1024;

export interface FileRequest {
  id: number;
  operation: 'identify' | 'stamp' | 'hash' | 'read';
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
  error?: { code?: string; message: string };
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
