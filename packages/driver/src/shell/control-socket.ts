import { Router } from 'zeromq';
import { evaluatorOf, routingId } from '#protocol/launch.js';
import { decodeMessage, encodeMessage } from '#protocol/messages.js';
import type { DriverMessage, EvaluatorId, EvaluatorMessage } from '#protocol/messages.js';
import { RECEIVING, SENDING, post, readAll } from '#protocol/sockets.js';

const BEAT: EvaluatorMessage = { type: 'beat' };

/** The driver's end of every evaluator's control link. What is not a message from an evaluator is dropped. */
export class ControlSocket {
  private readonly socket = new Router({ ...SENDING, ...RECEIVING, backlog: 4096 });
  /** Every evaluator gets the same setup, bundle included, so its bytes are shared. */
  private setup?: Uint8Array;

  bind(address: string): Promise<void> {
    return this.socket.bind(address);
  }

  /** Resolves when the socket is closed. */
  listen(onMessage: (from: EvaluatorId, message: EvaluatorMessage) => void): Promise<void> {
    return readAll(this.socket, ([routing, bytes]) => {
      const from = evaluatorOf(routing!);
      if (from === undefined || !bytes) return;
      const message = bytes.length === 0 ? BEAT : decodeMessage<EvaluatorMessage>(bytes);
      if (message) onMessage(from, message);
    });
  }

  send(to: EvaluatorId, message: DriverMessage): void {
    const bytes = message.type === 'setup' ? (this.setup ??= encodeMessage(message)) : encodeMessage(message);
    post(this.socket, [routingId(to, 'control'), bytes]);
  }

  close(): void {
    this.socket.close();
  }
}
