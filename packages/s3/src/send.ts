// Sees a request through: to the bucket's region, past faults that pass, and with fresh credentials or none.
import { setTimeout } from 'node:timers/promises';
import { currentAccess } from './access.js';
import { addressOf, locate } from './address.js';
import type { Access } from './credentials.js';
import { describe, refusalOf, unavailable } from './errors.js';
import { exchange } from './exchange.js';
import type { Request, Response } from './exchange.js';

const MAX_AT_ONCE = 32;
const FIRST_WAIT_MS = 100;
const MAX_WAIT_MS = 20_000;
/** A server that has never answered is more likely misnamed than down. */
const FIRST_CONTACT_ATTEMPTS = 4;
const STALE_CREDENTIALS = /Token|^InvalidAccessKeyId$|^SignatureDoesNotMatch$/;

/** What this process has learnt of a bucket. */
interface Bucket {
  region?: string;
  hasAnswered?: boolean;
  /** The latest read that was allowed was not signed. */
  isPublic?: boolean;
}

const buckets = new Map<string, Bucket>();
const waiting: (() => void)[] = [];
let underWay = 0;

/** Any status but a success or one of `expected` is thrown as an error for the user. */
export async function send(request: Request, expected: readonly number[] = []): Promise<Response> {
  if (underWay < MAX_AT_ONCE) underWay++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    const response = await authorize(request);
    if (!response.error || expected.includes(response.status)) return response;
    throw refusalOf(request, response, await currentAccess());
  } finally {
    const next = waiting.shift();
    if (next) next();
    else underWay--;
  }
}

async function authorize(request: Request): Promise<Response> {
  const access = await currentAccess();
  const name = `${access.endpoint} ${addressOf(request.path).bucket}`;
  const bucket = buckets.get(name) ?? {};
  buckets.set(name, bucket);
  // Credentials that are not meant for a public bucket are denied what anyone may read.
  const mayBePublic = access.credentials !== undefined && (request.method === 'GET' || request.method === 'HEAD');
  const readUnsigned = async (): Promise<Response | undefined> => {
    const response = await persist(request, bucket, false);
    bucket.isPublic = response.status !== 400 && !isDenial(response);
    return bucket.isPublic ? response : undefined;
  };

  const unsigned = mayBePublic && bucket.isPublic ? await readUnsigned() : undefined;
  if (unsigned) return unsigned;
  let response = await persist(request, bucket, true);
  if (isDenial(response) && (!access.credentials || STALE_CREDENTIALS.test(response.error?.Code ?? ''))) {
    await currentAccess(access.id);
    response = await persist(request, bucket, true);
  }
  return (mayBePublic && isDenial(response) && (await readUnsigned())) || response;
}

function isDenial({ status, error }: Response): boolean {
  return status === 401 || status === 403 || STALE_CREDENTIALS.test(error?.Code ?? '');
}

async function persist(request: Request, bucket: Bucket, signed: boolean): Promise<Response> {
  for (let attempt = 1, moved = false; ; attempt++) {
    const found = await currentAccess();
    const region = bucket.region ?? found.region;
    const access: Access = { ...found, region, credentials: signed ? found.credentials : undefined };
    const outcome = await exchange(request, access).catch((error: Error) => error);
    request.signal?.throwIfAborted();
    if (!(outcome instanceof Error)) {
      bucket.hasAnswered = true;
      const home = homeOf(outcome);
      if (home !== undefined && home !== region && !moved) {
        [bucket.region, moved] = [home, true];
        continue;
      }
      if (!mayPass(outcome)) return outcome;
    }
    if (attempt >= Math.min(access.maxAttempts, bucket.hasAnswered ? Infinity : FIRST_CONTACT_ATTEMPTS)) {
      const { server } = locate(addressOf(request.path), region, access.endpoint);
      throw unavailable(request, server, attempt, describe(outcome));
    }
    // Evaluators that were turned away together should not come back together.
    const waitMs = Math.min(MAX_WAIT_MS, FIRST_WAIT_MS * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
    await setTimeout(waitMs, undefined, { signal: request.signal });
  }
}

/** The bucket's region, if an error names it. */
function homeOf({ headers, error }: Response): string | undefined {
  const named = error && (error.Region ?? headers['x-amz-bucket-region']);
  return typeof named === 'string' && /^[\w-]+$/.test(named) ? named : undefined;
}

function mayPass({ status, error }: Response): boolean {
  return [408, 429, 500, 502, 503, 504].includes(status) || error?.Code === 'RequestTimeout';
}
