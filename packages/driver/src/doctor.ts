import { RUNTIME_RULES, checkOptions } from './options.js';
import type { Check, Runtime, RuntimeContext } from './runtimes/runtime.js';
import { selectRuntime } from './runtimes/select.js';
import type { RuntimeOptions } from './runtimes/select.js';
import { ControlSocket } from './shell/control-socket.js';

type Hooks = Pick<RuntimeContext, 'warn' | 'signal'>;

/** Tries all that a run would need of each host, and runs no job. */
export async function doctor(options: RuntimeOptions, warn: (message: string) => void): Promise<Check[]> {
  checkOptions(options, RUNTIME_RULES);
  return withoutJob({ warn, signal: new AbortController().signal }, (context) => selectRuntime(options).check(context));
}

/** How many evaluators a run would take by default. Over SSH it logs in, as a host's slots default to its cores. */
export function capacityOf(runtime: Runtime, hooks: Hooks): Promise<number> {
  return withoutJob(hooks, async (context) => {
    const cluster = await runtime.open(context);
    await cluster.close();
    return cluster.evaluators;
  });
}

async function withoutJob<T>(hooks: Hooks, use: (context: RuntimeContext) => Promise<T>): Promise<T> {
  const control = new ControlSocket();
  try {
    return await use({
      ...hooks,
      cwd: process.cwd(),
      env: {},
      beatIntervalMs: 1000,
      heartbeatTimeoutMs: 10_000,
      listenLocally: (address) => control.listenLocally(address),
      listenTcp: (network) => control.listenTcp(network),
      onLine() {},
      onExit() {},
      onFatal() {},
    });
  } finally {
    await control.close();
  }
}
