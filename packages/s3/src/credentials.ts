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
