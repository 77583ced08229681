// The little of Kubernetes' REST API that imru needs. Its official client does not run on Node 20.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request as plainRequest } from 'node:http';
import type { IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { checkServerIdentity } from 'node:tls';
import type { PeerCertificate } from 'node:tls';

const REQUEST_TIMEOUT_MS = 30_000;

/** Where the API is: at `kubectl proxy`'s socket, or at the server, for a service account. It holds no secret. */
export type Endpoint = { namespace: string } & (
  { socketPath: string } | { host: string; port: string; accountFolder: string }
);

export const GROUPS = { pods: '', secrets: '', jobs: 'batch' } as const;

/** The server's refusal, or with no `status`, the lack of an answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly reason?: string,
  ) {
    super(message);
  }
}

export class Api {
  constructor(readonly endpoint: Endpoint) {}

  pathOf(resource: keyof typeof GROUPS, name?: string): string {
    const root = GROUPS[resource] ? `/apis/${GROUPS[resource]}/v1` : '/api/v1';
    return `${root}/namespaces/${this.endpoint.namespace}/${resource}${name ? `/${name}` : ''}`;
  }

  /** Rejects with an `ApiError`, whatever went wrong. */
  async call<Answer>(method: string, path: string, body?: object, timeoutMs = REQUEST_TIMEOUT_MS): Promise<Answer> {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      return JSON.parse(await text(await this.send(method, path, signal, body))) as Answer;
    } catch (error) {
      if (error instanceof ApiError) throw error;
      throw new ApiError(signal.aborted ? `no answer in ${timeoutMs / 1000} s` : (error as Error).message);
    }
  }

  /** A field that the server does not know is refused, since it is a slip in the user's template. */
  create<Answer>(resource: keyof typeof GROUPS, object: object): Promise<Answer> {
    return this.call('POST', `${this.pathOf(resource)}?fieldValidation=Strict`, object);
  }

  /** At once, since a dead node would never confirm the end of its pods. What the object owns follows it. */
  async remove(resource: keyof typeof GROUPS, name: string, timeoutMs?: number): Promise<void> {
    const options = { gracePeriodSeconds: 0, propagationPolicy: 'Background' };
    await this.call('DELETE', this.pathOf(resource, name), options, timeoutMs).catch((error: ApiError) => {
      if (error.status !== 404) throw error;
    });
  }

  /** Resolves once the answer has begun. */
  async send(method: string, path: string, signal: AbortSignal, body?: object): Promise<IncomingMessage> {
    const content = body ? JSON.stringify(body) : '';
    const headers = {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(content),
      'user-agent': 'imru',
    };
    const options = { method, path, headers, signal, agent: false };
    const { endpoint } = this;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      if ('socketPath' in endpoint) {
        plainRequest({ ...options, socketPath: endpoint.socketPath }, resolve)
          .on('error', reject)
          .end(content);
        return;
      }
      // The kubelet replaces the token every hour, so it is read for each request.
      const read = (name: string): string => readFileSync(join(endpoint.accountFolder, name), 'utf8').trim();
      const { host, port } = endpoint;
      secureRequest({ ...options, host, port, ca: read('ca.crt'), checkServerIdentity: checkIdentity }, resolve)
        .setHeader('authorization', `Bearer ${read('token')}`)
        .on('error', reject)
        .end(content);
    });
    if (response.statusCode! < 300) return response;
    throw errorOf(response.statusCode!, await text(response));
  }
}

/** Node's own check refuses every IPv6 address in some releases, such as 22.23.1 and 24.17. */
function checkIdentity(host: string, certificate: PeerCertificate): Error | undefined {
  if (isIP(host) && new X509Certificate(certificate.raw).checkIP(host)) return undefined;
  return checkServerIdentity(host, certificate);
}

function errorOf(status: number, body: string): ApiError {
  try {
    const { message = body, reason } = JSON.parse(body) as { message?: string; reason?: string };
    return new ApiError(message, status, reason);
  } catch {
    // A proxy on the way has answered, in plain text or with nothing.
    return new ApiError(body.trim().slice(0, 300), status);
  }
}
