import { execFile } from 'node:child_process';
import { plainConfigPath } from './config-file.js';

/** For a host whose configuration sets none. */
const CONNECT_TIMEOUT_S = 7;
const QUERY_MS = 10_000;

/** How to call `ssh` for one host. */
export interface Login {
  args: string[];
  /** How long the user's configuration lets it try to connect. */
  patienceMs: number;
  /** Takes back what was asked of a shared connection. */
  release(): Promise<unknown>;
}

/** `forward` is as `-R` takes it. sshd may refuse it, and the login goes on without. */
export async function prepareLogin(host: string, sshConfig: string | undefined, forward: string): Promise<Login> {
  const file = sshConfig === undefined ? [] : ['-F', plainConfigPath(sshConfig)];
  const config = await configurationOf(host, file);
  const timeoutS = Number(config.get('connecttimeout'));
  const options = [
    'BatchMode=yes',
    ...(Number.isNaN(timeoutS) ? [`ConnectTimeout=${CONNECT_TIMEOUT_S}`] : []),
    // What ssh says is all that tells a refused login from a host that is down.
    'LogLevel=INFO',
    'RemoteCommand=none',
    // It uses a shared connection that is there, but carries nobody else's sessions, which would end with the run.
    'ControlMaster=no',
    'ExitOnForwardFailure=no',
  ];
  // A jump host's ssh inherits no -o, so only -v makes it speak.
  const verbose = config.has('proxyjump') && /^(QUIET|SILENT)$/.test(config.get('loglevel') ?? '') ? ['-v'] : [];
  const args = [...file, ...verbose, ...options.flatMap((option) => ['-o', option]), '-T'];
  const patienceMs = 1000 * (timeoutS || 0) * Number(config.get('connectionattempts') ?? 1);

  // With no configuration: `-O cancel` would take the user's own forwards too.
  const socket = config.get('controlpath')?.replaceAll('%', '%%');
  const tell = (...request: string[]) => query(['-F', '/dev/null', '-S', socket!, '-O', ...request, '--', host]);
  if (socket === undefined || (await tell('check')) === undefined) {
    return { args: [...args, '-R', forward], patienceMs, release: () => Promise.resolve() };
  }
  // If a session's own forward is refused, ssh leaves the shared connection and logs in anew, with no second factor.
  await tell('forward', '-R', forward);
  return { args: [...args, '-o', 'ClearAllForwardings=yes'], patienceMs, release: () => tell('cancel', '-R', forward) };
}

/** Empty if ssh cannot read it, which the login will then report. */
async function configurationOf(host: string, file: string[]): Promise<Map<string, string>> {
  const printed = (await query([...file, '-G', '--', host])) ?? '';
  return new Map([...printed.matchAll(/^(\w+) (.*)$/gm)].map(([, name, value]) => [name!, value!]));
}

/** The output of an `ssh` that logs in nowhere, or undefined if it fails. */
function query(args: string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile('ssh', args, { timeout: QUERY_MS }, (error, stdout) => resolve(error ? undefined : stdout)).stdin?.end();
  });
}
