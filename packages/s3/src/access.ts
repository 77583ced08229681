import type { Access } from './credentials.js';

/** `refused` is the id of an access that S3 has turned down. */
type Source = (refused?: string) => Promise<Access>;

const RENEW_AGAIN_MS = 10_000;

let source: Source = async () => (await import('./find-access.js')).findAccess();
let latest: { access: Promise<Access>; settings: string } | undefined;

/** An evaluator does not search its own host. It calls this for each run, which so starts with no access. */
export function takeAccessFrom(driver: Source): void {
  [source, latest] = [driver, undefined];
}

/** Looks again when the credentials are about to expire or were `refused`, or the AWS variables have changed. */
export async function currentAccess(refused?: string): Promise<Access> {
  const settings = JSON.stringify(Object.entries(process.env).filter(([name]) => name.startsWith('AWS_')));
  const known = latest;
  const access = known?.settings === settings ? await known.access.catch(() => undefined) : undefined;
  const accepted = access?.id === refused ? undefined : access;
  if (accepted && Date.now() < (accepted.renewAtMs ?? Infinity)) return accepted;
  // Callers that waited for the same stale access share one search.
  if (!latest || latest === known) latest = { access: renew(refused, accepted), settings };
  return latest.access;
}

/** Credentials are renewed early, so the `old` ones can bridge an outage of what issues them. */
async function renew(refused: string | undefined, old: Access | undefined): Promise<Access> {
  const found = await source(refused);
  return found.credentials || !old?.credentials ? found : { ...old, renewAtMs: Date.now() + RENEW_AGAIN_MS };
}
