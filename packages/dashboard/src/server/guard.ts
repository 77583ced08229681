import { createHash, timingSafeEqual } from 'node:crypto';

export interface Refusal {
  status: 401 | 403;
  message: string;
}

// Any port: an `ssh -L` forward may use another. A name that a stranger's DNS points here is what this keeps out.
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Why a request may not be answered, if it may not. */
export function refusalOf(request: Request, token: string): Refusal | undefined {
  const host = request.headers.get('host') ?? '';
  if (!LOOPBACK.test(host)) return { status: 403, message: 'The dashboard answers only as 127.0.0.1 or localhost.' };
  const origin = request.headers.get('origin');
  if (origin !== null && origin !== `http://${host}`) {
    return { status: 403, message: 'The dashboard answers only its own page.' };
  }
  if (timingSafeEqual(digest(new URL(request.url).searchParams.get('token') ?? ''), digest(token))) return undefined;
  return { status: 401, message: 'The token is missing or out of date. Open the whole URL that `imru ui` printed.' };
}
