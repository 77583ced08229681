// Slurm writes a job's environment to the controller's disk, and may keep it in its accounts. So these variables are
// withheld from Slurm, and go to evaluators over their agents' encrypted connections.
export const SECRETS = [
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_SECURITY_TOKEN',
  'AWS_CONTAINER_AUTHORIZATION_TOKEN',
];

/** Those that Slurm would have passed on, under the last `--export` of `args`, or else under `exported`. */
export function secretsToPass(args: readonly string[] = [], exported = 'ALL'): Record<string, string> {
  const given = args.flatMap((arg, i) => (args[i - 1] === '--export' ? arg : (/^--export=(.*)/s.exec(arg)?.[1] ?? [])));
  const items = (given.at(-1) ?? exported).split(',');
  const isAll = items.some((item) => item.toUpperCase() === 'ALL');
  const isPassed = (name: string): boolean =>
    items.includes(name) || (isAll && !items.some((item) => item.startsWith(`${name}=`)));
  const set = Object.entries(process.env as Record<string, string>);
  return Object.fromEntries(set.filter(([name]) => SECRETS.includes(name) && isPassed(name)));
}
