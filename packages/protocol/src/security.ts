// Every party to a run holds one CURVE key pair, made for that run. It proves the server to the client, and a gate
// admits only a client that proves the same key.
import { Reply } from 'zeromq';
import type { Context } from 'zeromq';
import { post, readAll } from './sockets.js';

/** In Z85, as ZeroMQ takes them. */
export interface Keys {
  publicKey: string;
  secretKey: string;
}

const GATE_ADDRESS = 'inproc://zeromq.zap.01';
const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

/** The socket's ZAP domain is the one key that it admits. Without a gate on its context, it admits nobody. */
export function serverOptions(keys: Keys | undefined): object {
  return keys
    ? { curveServer: true, curveSecretKey: keys.secretKey, zapDomain: keys.publicKey, zapEnforceDomain: true }
    : {};
}

export function clientOptions(keys: Keys | undefined): object {
  return keys ? { curveServerKey: keys.publicKey, curvePublicKey: keys.publicKey, curveSecretKey: keys.secretKey } : {};
}

/** Answers ZeroMQ's authentication requests for a context, by default the process's own. It returns its closing. */
export async function openGate(context?: Context): Promise<() => void> {
  const socket = new Reply({ linger: 0, sendTimeout: 0, ...(context && { context }) });
  await socket.bind(GATE_ADDRESS);
  void readAll(socket, ([version, request, domain, , , mechanism, key]) => {
    const admitted = String(mechanism) === 'CURVE' && key?.length === 32 && toZ85(key) === String(domain);
    post(socket, [version!, request!, admitted ? '200' : '400', '', '', '']);
  });
  return () => {
    // Closing alone frees the address only some time later. In libzmq this call is the same as `unbind`, which the
    // binding runs on another thread while this one still polls the socket, and so can abort the process.
    socket.disconnect(GATE_ADDRESS);
    socket.close();
  };
}

function toZ85(bytes: Buffer): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) {
    const word = bytes.readUInt32BE(at);
    for (let unit = 85 * 85 * 85 * 85; unit >= 1; unit /= 85) text += Z85[Math.floor(word / unit) % 85]!;
  }
  return text;
}
