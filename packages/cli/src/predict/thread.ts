import { parentPort, workerData } from 'node:worker_threads';
import { CodedError, InputError } from '#api/errors.js';
import type { TablePart } from '#data';
import { TableLines } from './table-lines.js';
import type { LineOptions } from './table-lines.js';
import type { Answer } from './threads.js';

const port = parentPort!;
const tableLines = new TableLines(workerData as LineOptions);
const answer = (message: Answer, transfer?: ArrayBuffer[]) => port.postMessage(message, transfer);

async function serve(part: TablePart): Promise<void> {
  try {
    const lines = await tableLines.ofPart(part, (rows) => answer({ rows }));
    answer(
      { lines },
      lines.chunks.map(({ buffer }) => buffer),
    );
  } catch (error) {
    // Any other error ends the thread, which reports it with its stack.
    if (!(error instanceof InputError || error instanceof CodedError)) throw error;
    answer({ refusal: error.message, code: error instanceof CodedError ? error.code : undefined });
  }
}

port.on('message', (part: TablePart) => void serve(part));
