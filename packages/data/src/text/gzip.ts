// This file writes to the private state of pako's inflater, so package.json pins pako's version.
import {
  ZStream,
  Z_BLOCK,
  Z_BUF_ERROR,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateSetDictionary,
} from 'pako';
import { InputError } from '#api';

/** The start of a deflate block, with all that is needed to inflate from there. Node's zlib does not expose these. */
export interface AccessPoint {
  /** In the compressed file. */
  readonly input: number;
  /** In the text. */
  readonly output: number;
  /** The block starts within the byte before `input`: this many bits of it remain, and `hold` has them. */
  readonly bits: number;
  readonly hold: number;
  /** The text before it, which the block may refer to. */
  readonly window: Uint8Array;
}

/** Told of every block. Capturing one costs a copy of the window. */
export type OnBlock = (output: number, capture: () => AccessPoint) => void;

const WINDOW_BYTES = 32 * 1024;
const CHUNK_BYTES = 256 * 1024;
const TRAILER_BYTES = 8;
const [RAW, GZIP] = [-15, 31];
const [LAST_BLOCK, BETWEEN_BLOCKS] = [64, 128];

/** The text of a gzip file of any number of members. `chunks` start at `from`, or else where the file does. */
export async function* gunzip(
  chunks: AsyncIterable<Buffer>,
  path: string,
  from?: AccessPoint,
  onBlock?: OnBlock,
): AsyncGenerator<Buffer> {
  let stream = from && resume(from);
  // A member that was joined in the middle leaves its trailer unread.
  let [joined, toSkip] = [from !== undefined, 0];
  let [input, output] = [from?.input ?? 0, from?.output ?? 0];
  let [previous, text, filled] = [Buffer.alloc(0), Buffer.allocUnsafe(CHUNK_BYTES), 0];

  for await (const chunk of chunks) {
    for (let at = 0, stalled = false; at < chunk.length || stalled;) {
      if (!stream && (toSkip > 0 || chunk[at] === 0)) {
        toSkip = Math.max(0, toSkip - 1);
        at++;
        continue;
      }
      const current = (stream ??= start(GZIP));
      Object.assign(current, { input: chunk, next_in: at, avail_in: chunk.length - at });
      Object.assign(current, { output: text, next_out: filled, avail_out: CHUNK_BYTES - filled });
      const status = zlibInflate(current, Z_BLOCK);
      [at, filled] = [current.next_in, current.next_out];
      if (status === Z_STREAM_END) {
        [stream, toSkip, joined] = [undefined, joined ? TRAILER_BYTES : 0, false];
      } else if (status !== Z_OK && status !== Z_BUF_ERROR) {
        throw new InputError(`${path} is a damaged gzip file (${current.msg}); fetch or compress it again`);
      } else if ((current.data_type & (LAST_BLOCK | BETWEEN_BLOCKS)) === BETWEEN_BLOCKS) {
        onBlock?.(output + filled, () => {
          const { bits, hold } = current.state as AccessPoint;
          return { input: input + at, output: output + filled, bits, hold, window: windowOf(previous, text, filled) };
        });
      }
      stalled = stream !== undefined && filled === CHUNK_BYTES;
      if (filled === CHUNK_BYTES) {
        yield text;
        [previous, text, filled, output] = [text, Buffer.allocUnsafe(CHUNK_BYTES), 0, output + filled];
      }
    }
    input += chunk.length;
  }
  if (stream) throw new InputError(`${path} is a gzip file that was cut short; fetch or compress it again`);
  if (filled > 0) yield text.subarray(0, filled);
}

function start(windowBits: number): ZStream {
  const stream = new ZStream();
  zlibInflateInit2(stream, windowBits);
  return stream;
}

function resume({ bits, hold, window }: AccessPoint): ZStream {
  const stream = start(RAW);
  zlibInflateSetDictionary(stream, window);
  // This is zlib's inflatePrime, which pako lacks.
  Object.assign(stream.state as object, { bits, hold });
  return stream;
}

function windowOf(previous: Buffer, text: Buffer, filled: number): Uint8Array {
  const older = previous.subarray(previous.length - Math.max(0, WINDOW_BYTES - filled));
  return new Uint8Array(Buffer.concat([older, text.subarray(Math.max(0, filled - WINDOW_BYTES), filled)]));
}
