import { InputError } from '#api/errors.js';

export interface Address {
  readonly bucket: string;
  /** As it is stored: nothing in a path is an escape. */
  readonly key: string;
}

export function addressOf(path: string): Address {
  const [, bucket, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/s.exec(path) ?? [];
  if (bucket === undefined) throw new InputError(`${path} names no bucket; write s3://bucket/key`);
  return { bucket, key };
}

/** The server to ask, and the path on it. The path is no part of the URL, which would take the `..` out of a key. */
export function locate({ bucket, key }: Address, region: string, endpoint?: string): { server: URL; path: string } {
  const tail = key.split('/').map(escape).join('/');
  const aws = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // AWS's certificate covers a bucket in the host's name only if that is one label.
  if (endpoint === undefined && /^[a-z\d-]+$/.test(bucket)) {
    return { server: new URL(`https://${bucket}.${aws}`), path: `/${tail}` };
  }
  const server = new URL(endpoint ?? `https://${aws}`);
  return { server, path: `${server.pathname.replace(/\/$/, '')}/${bucket}${tail && `/${tail}`}` };
}

/** As a signature spells it, which is stricter than `encodeURIComponent`. */
export function escape(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
