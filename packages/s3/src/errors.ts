import { CodedError, InputError } from '#api/errors.js';
import { addressOf } from './address.js';
import type { Access } from './credentials.js';
import type { Request, Response } from './exchange.js';

const EXPIRED = 'the session token has expired; log in again, or use a profile or a role, which imru renews';
const CAUSES: Record<string, string> = {
  SignatureDoesNotMatch: 'the secret key is wrong; check AWS_SECRET_ACCESS_KEY, or the profile',
  InvalidAccessKeyId: 'the server knows no such access key; check AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL',
  ExpiredToken: EXPIRED,
  TokenRefreshRequired: EXPIRED,
  RequestTimeTooSkewed: "this machine's clock is too far from the server's; set it",
  InvalidObjectState: 'it is archived; restore it first',
};

/** With Node's code, as a file's error has. */
export function inputError(code: string, message: string): InputError {
  return Object.assign(new InputError(message), { code });
}

export function missing(path: string): InputError {
  return inputError('ENOENT', `${path} does not exist`);
}

export function changed(path: string, how: 'replaced' | 'deleted'): CodedError {
  const fix = 'put it back as it was and resume, or start a new run';
  return new CodedError('DATA_CHANGED', `${path} was ${how} after the run had first seen it; ${fix}`);
}

export const NO_RANGES = 'does not serve ranges of it; store it with no Content-Encoding, or go round the proxy';

export function unsupported(path: string, lack: string): CodedError {
  return new CodedError('S3_FAILED', `cannot read ${path}: the server, or a proxy before it, ${lack}`);
}

export function refusalOf(request: Request, response: Response, access: Access): InputError {
  const { Code: code = '' } = response.error ?? {};
  const cannot = cannotDo(request);
  if (code === 'NoSuchBucket') {
    const where = access.endpoint === undefined ? 'AWS' : new URL(access.endpoint).origin;
    const { bucket } = addressOf(request.path);
    return inputError('ENOENT', `${cannot}: ${where} has no bucket "${bucket}"; check its name and AWS_ENDPOINT_URL`);
  }
  if (code === 'NoSuchKey') return missing(request.path);
  if (Object.hasOwn(CAUSES, code)) return inputError('EACCES', `${cannot}: ${CAUSES[code]} (${code})`);
  if (response.status !== 403) return inputError('EIO', `${cannot}: the server answered ${describe(response)}`);
  const action = request.ofBucket ? 'ListBucket' : isRead(request) ? 'GetObject or s3:ListBucket' : 'PutObject';
  const why = access.lack ?? `the credentials may lack s3:${action} on it (${describe(response)})`;
  return inputError('EACCES', `${cannot}: access is denied, and ${why}`);
}

export function unavailable(request: Request, server: URL, attempts: number, last: string): CodedError {
  const fix = last.includes('certificate')
    ? 'name the certificates to trust in AWS_CA_BUNDLE'
    : 'see that every host reaches it, check AWS_ENDPOINT_URL, or raise AWS_MAX_ATTEMPTS';
  const failed = `${server.origin} failed ${attempts === 1 ? 'once' : `${attempts} times`} (${last})`;
  return new CodedError('S3_FAILED', `${cannotDo(request)}: ${failed}; ${fix}`);
}

export function describe(outcome: Response | NodeJS.ErrnoException): string {
  // A failure to connect to each of several addresses has no message.
  if (outcome instanceof Error) return outcome.message || String(outcome.code);
  const { Code: code, Message: message } = outcome.error ?? {};
  return [outcome.status, code].filter(Boolean).join(' ') + (message ? `: ${message}` : '');
}

function isRead({ method }: Request): boolean {
  return method === 'GET' || method === 'HEAD';
}

function cannotDo(request: Request): string {
  return `cannot ${request.ofBucket ? 'list' : isRead(request) ? 'read' : 'write'} ${request.path}`;
}
