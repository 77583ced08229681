import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CodedError } from '#api/errors.js';
import { adviceOnShortage } from '#engine/shortages.js';
import { currentPlatform } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { restoreSocketFolder, socketFileOf } from '#protocol/socket-folder.js';
import { spawnEvaluator } from '#spawn/evaluator-process.js';
import type { EvaluatorProcess } from '#spawn/evaluator-process.js';
import { lackOfDescriptors } from './descriptors.js';
import type { Check, Cluster, Runtime, RuntimeContext } from './runtime.js';
import { localWorkerFiles } from './worker-files.js';

/** A socket's path holds about 100 bytes, and imru adds up to 30 to the temporary folder's. */
const MAX_TMPDIR_BYTES = 70;
/** So few cores have little to overlap, and an array that comes in one chunk is used where it arrived, with no copy. */
const FEW_CORES = 4;
/** A process that waits in the kernel, as on a dead network disk, does not end even on SIGKILL. */
const EXIT_LIMIT_MS = 5000;

/** Evaluators as processes of this machine, linked by Unix sockets in a folder that only this user can enter. */
export function local(): Runtime {
  return { name: 'local', open, check };
}

async function open(context: RuntimeContext): Promise<Cluster> {
  const temporary = resolve(tmpdir());
  const base = Buffer.byteLength(temporary) > MAX_TMPDIR_BYTES ? '/tmp' : temporary;
  let cluster: LocalCluster | undefined;
  try {
    cluster = new LocalCluster(context, await mkdtemp(join(base, 'imru-')));
    await context.listenLocally(cluster.controlAddress);
    return cluster;
  } catch (error) {
    await cluster?.close();
    throw noSockets(base, error);
  }
}

function noSockets(folder: string, error: unknown): CodedError {
  const { message } = error as Error;
  const fix = adviceOnShortage(message) ?? 'set TMPDIR to a folder that you can write to';
  return new CodedError('LAUNCH_FAILED', `cannot make sockets in ${folder} (${message}); ${fix}`);
}

async function check(context: RuntimeContext): Promise<Check[]> {
  const host = hostname();
  const sockets = await open(context).then(
    (cluster) => cluster.close().then(() => ({ ok: true, detail: 'can be made' })),
    ({ message }: Error) => ({ ok: false, detail: message.split('; ')[0]!, fix: message.split('; ').at(-1) }),
  );
  return [
    { host, check: 'node', ok: true, detail: `${process.version}, ${currentPlatform()}` },
    { host, check: 'addon', ok: true, detail: localWorkerFiles()[1] },
    { host, check: 'sockets', ...sockets },
  ];
}

class LocalCluster implements Cluster {
  readonly controlAddress: string;
  readonly evaluators = availableParallelism();
  readonly spares = 1;
  readonly platform = currentPlatform();
  readonly chunkBytes = (availableParallelism() <= FEW_CORES ? 8 : 1) * 1024 * 1024;
  private readonly files = localWorkerFiles();
  private readonly processes = new Map<ProcessId, EvaluatorProcess>();

  constructor(
    private readonly context: RuntimeContext,
    private readonly socketFolder: string,
  ) {
    this.controlAddress = this.addressOf('driver');
  }

  launchTimeoutMs(evaluators: number): number {
    return 10_000 + (1000 * evaluators) / availableParallelism();
  }

  launch(id: ProcessId): void {
    const { context, socketFolder, files } = this;
    const { cwd, env, beatIntervalMs, memoryMb } = context;
    if (!this.restoreSockets()) return;
    const lack = lackOfDescriptors([...this.processes.keys()].filter((it) => !context.hasConnected?.(it)).length);
    if (lack) return context.onExit(id, lack);
    const config = {
      id,
      driver: this.controlAddress,
      listen: this.addressOf(String(id)),
      socketFolder,
      beatIntervalMs,
      memoryMb,
    };
    const child = spawnEvaluator({
      files,
      config,
      cwd,
      env,
      onLine: (stream, line) => context.onLine(id, stream, line),
    });
    this.processes.set(id, child);
    void child.exited.then((reason) => {
      this.processes.delete(id);
      return context.onExit(id, reason);
    });
  }

  kill(id: ProcessId): void {
    this.processes.get(id)?.kill();
  }

  async close(): Promise<void> {
    const children = [...this.processes.values()];
    for (const child of children) child.kill();
    const limit = setTimeout(EXIT_LIMIT_MS, undefined, { ref: false });
    await Promise.race([Promise.all(children.map(({ exited }) => exited)), limit]);
    await rm(this.socketFolder, { recursive: true, force: true });
  }

  /** A cleaner of temporary files may have been here. Says whether an evaluator can start. */
  private restoreSockets(): boolean {
    const { context, socketFolder, controlAddress } = this;
    const fail = (error: unknown): void => context.onFatal(noSockets(socketFolder, error));
    try {
      restoreSocketFolder(socketFolder);
    } catch (error) {
      fail(error);
      return false;
    }
    if (!existsSync(socketFileOf(controlAddress))) context.listenLocally(controlAddress).catch(fail);
    return true;
  }

  private addressOf(name: string): string {
    return `ipc://${join(this.socketFolder, name)}`;
  }
}
