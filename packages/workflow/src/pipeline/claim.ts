import { once } from 'node:events';
import { createServer } from 'node:net';
import { CodedError } from '#api/errors.js';
import { fingerprint } from '#engine/fingerprint.js';
import { hasCode } from '#store/files.js';

/**
 * Does `work` as this machine's only manager of a pipeline's file. A store's lock cannot see managers that were started
 * from other directories, which write the same outputs. The claim is an abstract socket's name: it leaves no file
 * beside the user's, and the kernel frees it when its holder dies.
 */
export async function withClaim<T>(file: string | undefined, work: () => Promise<T>): Promise<T> {
  if (file === undefined) return work();
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen({ path: `\0imru-pipeline-${fingerprint(file)}`, exclusive: true }), 'listening');
  } catch (error) {
    if (!hasCode(error, 'EADDRINUSE')) throw error;
    const fix = 'wait for it, or stop it with `imru cancel` in the directory where it was started';
    throw new CodedError('RUN_LOCKED', `${file} has a manager already; ${fix}`);
  }
  try {
    return await work();
  } finally {
    server.close();
  }
}
