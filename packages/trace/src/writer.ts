import { appendFileSync, closeSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import { replaceFileSync } from '#disk/replace-file.js';
import type { RunLock } from '#store/run-lock.js';
import { decodeRecords, encodeArchive, encodeBatch, encodeHeader, encodeNote, sizeOf } from './records.js';
import type { Batch, Note } from './records.js';
import { fold, toTrace } from './replay.js';

/** When the batches pass this size, the older of them are folded into the archive. */
const MAX_DETAIL_BYTES = 4 * 1024 * 1024;
const KEPT_SHARE = 3 / 8;

/**
 * Appends to a run's trace, and keeps it small. A reader sees one whole state at any time, but for a torn last record.
 * Nothing is synced, and nothing throws: after the first error it reports that, and writes no more.
 */
export class TraceWriter {
  /** Where the earlier drivers' trace ends. */
  startMs = 0;
  private driver = 0;
  private file?: number;
  private detailBytes = 0;
  private readonly maxDetailBytes: number;
  private readonly lock?: RunLock;

  constructor(
    private readonly path: string,
    private readonly onFailure: (problem: string) => void,
    { maxDetailBytes = MAX_DETAIL_BYTES, lock }: { maxDetailBytes?: number; lock?: RunLock } = {},
  ) {
    this.maxDetailBytes = maxDetailBytes;
    this.lock = lock;
    this.guard(() => {
      this.file = openSync(path, 'a');
      const records = decodeRecords(readFileSync(path));
      const { end, drivers } = toTrace(records);
      this.startMs = end;
      this.driver = drivers.length;
      this.detailBytes = records.batches.reduce((bytes, batch) => bytes + sizeOf(batch), 0);
      ftruncateSync(this.file, records.wholeBytes);
      if (records.wholeBytes === 0) appendFileSync(this.file, encodeHeader());
    });
  }

  note(note: Note): void {
    this.append(encodeNote({ ...note, driver: this.driver }));
  }

  batch(batch: Batch): void {
    this.append(encodeBatch({ ...batch, driver: this.driver }));
    this.detailBytes += sizeOf(batch);
    if (this.file !== undefined && this.detailBytes > this.maxDetailBytes) this.guard(() => this.compact());
  }

  close(): void {
    const { file } = this;
    this.file = undefined;
    try {
      if (file !== undefined) closeSync(file);
    } catch (error) {
      this.onFailure((error as Error).message);
    }
  }

  private append(bytes: Uint8Array): void {
    const { file } = this;
    if (file !== undefined) this.guard(() => appendFileSync(file, bytes));
  }

  private compact(): void {
    const records = decodeRecords(readFileSync(this.path));
    const { notes, batches } = records;
    let count = 0;
    while (count < batches.length && this.detailBytes > KEPT_SHARE * this.maxDetailBytes) {
      this.detailBytes -= sizeOf(batches[count++]!);
    }
    const parts = [encodeHeader(), encodeArchive(fold(records, count)), ...notes.map(encodeNote)];
    this.close();
    replaceFileSync(this.path, Buffer.concat([...parts, ...batches.slice(count).map(encodeBatch)]), {
      durable: false,
      draft: this.lock?.draft(),
    });
    this.file = openSync(this.path, 'a');
  }

  private guard(write: () => void): void {
    try {
      this.lock?.assertHeld();
      write();
    } catch (error) {
      this.close();
      this.onFailure((error as Error).message);
    }
  }
}
