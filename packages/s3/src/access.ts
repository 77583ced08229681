/** All that a process needs to use S3. It holds secrets, so it is never stored or logged. */
export interface Access {
  /** Tells one search's result from the next. */
  readonly id: string;
  /** Absent for AWS itself. */
  readonly endpoint?: string | undefined;
  /** Where to look for a bucket first. */
  readonly region: string;
  /** The certificates to trust in place of Node's. */
  readonly ca?: string | undefined;
  readonly maxAttempts: number;
  /** Without them, requests go unsigned. */
  readonly credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string | undefined };
  /** Why there are no credentials, and the fix. */
  readonly lack?: string;
  readonly renewAtMs?: number | undefined;
}

/** `refused` is the id of an access that S3 has turned down. */
type Source = (refused?: string) => Promise<Access>;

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
  if (known?.settings === settings) {
    const access = await known.access.catch(() => undefined);
    if (access && access.id !== refused && Date.now() < (access.renewAtMs ?? Infinity)) return access;
  }
  // Callers that waited for the same stale access share one search.
  if (!latest || latest === known) latest = { access: source(refused), settings };
  return latest.access;
}
