import { checkOptions } from './option-rules.js';
import { RUNTIME_RULES } from './runtimes/registry.js';
import type { RuntimeOptions } from './runtimes/registry.js';
import type { Check } from './runtimes/runtime.js';
import { selectRuntime } from './runtimes/select.js';
import { ControlSocket } from './shell/control-socket.js';

/** Tries all that a run would need of each host, and runs no job. */
export async function doctor(options: RuntimeOptions, warn: (message: string) => void): Promise<Check[]> {
  checkOptions(options, RUNTIME_RULES);
  const control = new ControlSocket();
  try {
    return await selectRuntime(options).check({
      warn,
      signal: new AbortController().signal,
      cwd: process.cwd(),
      env: {},
      beatIntervalMs: 1000,
      heartbeatTimeoutMs: 10_000,
      listenLocally: (address) => control.listenLocally(address),
      listenTcp: (network) => control.listenTcp(network),
      onLine() {},
      onExit() {},
      onDelay() {},
      onFatal() {},
    });
  } finally {
    await control.close();
  }
}
