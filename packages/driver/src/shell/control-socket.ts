import { encodeValue } from '#engine/codec.js';
import { FILE_TAG, readFileMessage } from '#protocol/files.js';
import type { FileRequest } from '#protocol/files.js';
import { processOf, routingId } from '#protocol/launch.js';
import type { ProcessId } from '#protocol/launch.js';
import { readMark } from '#protocol/map-mark.js';
import { decodeMessage, encodeMessage } from '#protocol/message-codec.js';
import type { DriverMessage, EvaluatorMessage } from '#protocol/messages.js';
import type { Network } from '#protocol/network.js';
import { post, readAll } from '#protocol/sockets.js';
import type { BoundRouter } from '../router/bind.js';
import { openRouter } from '../router/router.js';
import type { FileServer } from './file-server.js';

/** A fleet's end of every evaluator's control link. What is not a message from an evaluator is dropped. */
export class ControlSocket {
  private bound?: BoundRouter;
  /** Absent while the socket is local. */
  network?: Network;
  /** Every evaluator of a run gets the same setup, bundle included, so its bytes are shared. */
  private readonly setups = new WeakMap<DriverMessage, Uint8Array>();

  /** A second call makes the socket's file again. */
  async listenLocally(address: string): Promise<void> {
    if (this.bound) this.bound.rebind?.();
    else this.bound = await openRouter(address);
  }

  async listenTcp(network: Network): Promise<number> {
    this.network = network;
    const router = (this.bound = await openRouter(network));
    return router.port;
  }

  /** Resolves when the socket is closed. */
  serve(
    answer: (from: ProcessId, request: FileRequest) => ReturnType<FileServer['answer']>,
    onMessage: (from: ProcessId, message: EvaluatorMessage) => void,
  ): Promise<void> {
    const { socket } = this.bound!;
    return readAll(socket, ([routing, ...parts]) => {
      const from = processOf(routing!);
      const [bytes] = parts;
      if (from === undefined || !bytes) return;
      const request = readFileMessage<FileRequest>(parts);
      if (request) {
        void answer(from, request).then(([reply, read = '']) =>
          post(socket, [routing!, FILE_TAG, encodeValue(reply, 'reply'), read]),
        );
        return;
      }
      const message: EvaluatorMessage | undefined =
        bytes.length === 0 ? { type: 'beat', map: readMark(parts[1]) } : decodeMessage<EvaluatorMessage>(bytes);
      if (message) onMessage(from, message);
    });
  }

  send(to: ProcessId, message: DriverMessage): void {
    const bytes = this.setups.get(message) ?? encodeMessage(message);
    if (message.type === 'setup') this.setups.set(message, bytes);
    post(this.bound!.socket, [routingId(to, 'control'), bytes]);
  }

  async close(): Promise<void> {
    await this.bound?.close();
  }
}
