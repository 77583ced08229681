// One request and its response. This uses node:http, as fetch would unpack an object that is stored gzipped.
import http from 'node:http';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { addressOf, escape, locate } from './address.js';
import { Sha256Node, SignatureV4, parseXML } from './aws-protocol.js';
import type { Access } from './credentials.js';

const SILENCE_MS = 20_000;

export interface Request {
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  /** What the user named, for messages. It is also what is asked for, unless `ofBucket` is set. */
  readonly path: string;
  readonly ofBucket?: boolean;
  readonly query?: Record<string, string>;
  readonly headers?: Record<string, string>;
  readonly body?: Uint8Array;
  readonly signal?: AbortSignal;
}

export interface Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** That of a range may stop early, and is empty if the server ignored the range. */
  readonly body: Buffer;
  /** The root element of a body that is not an object's bytes. */
  readonly xml?: unknown;
  readonly error?: { Code?: string; Message?: string; Region?: string };
}

/** It rejects if the connection fails or the response is cut short, unless a part of a range has arrived. */
export async function exchange(request: Request, { endpoint, region, ca, credentials }: Access): Promise<Response> {
  const { method, query = {}, body, signal } = request;
  const { bucket, key } = addressOf(request.path);
  const { server, path } = locate({ bucket, key: request.ofBucket ? '' : key }, region, endpoint);
  const { protocol, hostname, port } = urlToHttpOptions(server);
  let headers: Record<string, string> = { ...request.headers, host: server.host };
  if (body) headers['content-length'] = String(body.length);
  if (credentials) {
    const signer = new SignatureV4({ service: 's3', region, credentials, sha256: Sha256Node, uriEscapePath: false });
    const unsigned = { method, protocol: server.protocol, hostname: server.hostname, path, query, headers, body };
    ({ headers } = await signer.sign(unsigned));
  }
  const search = Object.entries(query).map(([name, value]) => `${name}=${escape(value)}`);
  const target = { protocol, hostname, port, path: search.length > 0 ? `${path}?${search.join('&')}` : path };
  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { ...target, method, headers, ca, signal, timeout: SILENCE_MS };
    const sent = (protocol === 'https:' ? https : http).request(options, resolve).on('error', reject);
    sent.on('timeout', () => sent.destroy(new Error(`no answer for ${SILENCE_MS / 1000} s`))).end(body);
  });
  return receive(message, request);
}

async function receive(message: IncomingMessage, request: Request): Promise<Response> {
  const [{ method, ofBucket }, { statusCode: status = 0, headers }] = [request, message];
  // A server that ignores the range would send the whole object, which need not fit in memory.
  const range = request.headers?.range;
  if (status === 200 && range && range !== `bytes=0-${Number(headers['content-length']) - 1}`) {
    message.destroy();
    return { status, headers, body: Buffer.alloc(0) };
  }
  const chunks: Buffer[] = [];
  await new Promise((resolve) => message.on('data', (chunk: Buffer) => chunks.push(chunk)).on('close', resolve));
  const body = Buffer.concat(chunks);
  if (status === 206 ? body.length === 0 : !message.complete) throw new Error('the response was cut short');
  if (status >= 300) return { status, headers, body, error: errorIn(body) };
  if (method !== 'POST' && !ofBucket) return { status, headers, body };
  const { Error: error, ...root } = parseXML(body.toString()) as { Error?: Response['error'] };
  // S3 sends the status of a long request before it knows the outcome.
  return error ? { status: 500, headers, body, error } : { status, headers, body, xml: Object.values(root)[0] };
}

function errorIn(body: Buffer): Response['error'] {
  try {
    return (parseXML(body.toString()) as { Error?: Response['error'] }).Error ?? {};
  } catch {
    // The answer to HEAD has no body, and a proxy's may be anything.
    return {};
  }
}
