import { HostProblem, problemOfExit } from '../../deploy/problems.js';

const SSH_FAILED = 255;

const KNOWN: [pattern: RegExp, problem: string, fix: (host: string) => string][] = [
  [
    /HOST IDENTIFICATION HAS CHANGED/,
    'its host key has changed',
    (host) =>
      `find out why; if the change is sound, remove the old key with \`ssh-keygen -R\`, as \`ssh ${host}\` explains`,
  ],
  [
    /Host key verification failed/,
    'its host key is unknown',
    (host) => `run \`ssh ${host}\` once, check the key and accept it into known_hosts`,
  ],
  [
    /Permission denied \(|Too many authentication failures/,
    'it refused the login',
    (host) =>
      `authorise your key with \`ssh-copy-id ${host}\`, and load it with \`ssh-add\`; imru asks for no password`,
  ],
  [
    /config file|configuration option|Bad owner or permissions/,
    'ssh cannot use its configuration',
    () => 'mend the file, or --ssh-config',
  ],
];

/** Why an `ssh` process ended before its agent was ready. `said` is the end of what it wrote. */
export function diagnose(host: string, code: number | null, said: string[]): HostProblem {
  const last = said.at(-1);
  if (code !== SSH_FAILED) {
    const fix = `check that \`ssh ${host} node --version\` works, or give Node's path with --remote-node`;
    return (
      problemOfExit(host, code, last) ??
      new HostProblem(host, 'node', `Node did not start (${last ?? `exit code ${code}`})`, fix)
    );
  }
  for (const [pattern, problem, fix] of KNOWN) {
    const line = said.findLast((each) => pattern.test(each));
    if (line) return new HostProblem(host, 'login', `${problem} (${line})`, fix(host));
  }
  return unreachable(host, last ?? 'ssh failed');
}

export function unreachable(host: string, reason: string): HostProblem {
  return new HostProblem(
    host,
    'login',
    `it cannot be reached (${reason})`,
    `check that it is up, and that \`ssh ${host}\` works`,
    true,
  );
}
