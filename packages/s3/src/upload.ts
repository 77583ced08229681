import { InputError } from '#api/errors.js';
import { addressOf } from './address.js';
import { send } from './send.js';

type Piece = string | Uint8Array;
export type Content = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const FIRST_PART_BYTES = 8 * 1024 * 1024;
/** An upload has at most 10,000 parts, so their size doubles after each run of this many. */
const PARTS_OF_ONE_SIZE = 1000;

export async function upload(path: string, content: Content): Promise<void> {
  refuseFolder(path);
  const etags: string[] = [];
  let uploadId: string | undefined;
  try {
    for await (const { body, isLast } of partsOf(content)) {
      if (isLast && uploadId === undefined) {
        await send({ method: 'PUT', path, body });
        return;
      }
      uploadId ??= await begin(path);
      const query = { partNumber: String(etags.length + 1), uploadId };
      etags.push((await send({ method: 'PUT', path, query, body })).headers.etag!);
    }
    const parts = etags.map((etag, i) => `<Part><PartNumber>${i + 1}</PartNumber><ETag>${etag}</ETag></Part>`);
    const body = Buffer.from(`<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
    await send({ method: 'POST', path, query: { uploadId: uploadId! }, body });
  } catch (error) {
    if (uploadId !== undefined) await abandon(path, uploadId);
    throw error;
  }
}

/** To begin an upload takes the same permission as to write, and changes nothing. */
export async function rehearseUpload(path: string): Promise<void> {
  refuseFolder(path);
  await abandon(path, await begin(path));
}

function refuseFolder(path: string): void {
  const { key } = addressOf(path);
  if (key === '' || key.endsWith('/')) throw new InputError(`cannot write ${path}: it is a folder; give a file's name`);
}

async function begin(path: string): Promise<string> {
  const { xml } = await send({ method: 'POST', path, query: { uploads: '' }, body: Buffer.alloc(0) });
  return (xml as { UploadId: string }).UploadId;
}

/** This takes a permission of its own, and parts that stay are invisible, so a failure is no error. */
async function abandon(path: string, uploadId: string): Promise<void> {
  await send({ method: 'DELETE', path, query: { uploadId } }).catch(() => {});
}

/** Some servers want all parts but the last to be of one size. A part is valid until the next is asked for. */
async function* partsOf(content: Content): AsyncGenerator<{ body: Buffer; isLast: boolean }> {
  let [part, used, count] = [Buffer.allocUnsafe(FIRST_PART_BYTES), 0, 0];
  for await (const chunk of typeof content === 'string' || content instanceof Uint8Array ? [content] : content) {
    for (let rest = typeof chunk === 'string' ? Buffer.from(chunk) : chunk; rest.length > 0;) {
      if (used === part.length) {
        yield { body: part, isLast: false };
        if (++count % PARTS_OF_ONE_SIZE === 0) part = Buffer.allocUnsafe(2 * part.length);
        used = 0;
      }
      const fitting = rest.subarray(0, part.length - used);
      part.set(fitting, used);
      used += fitting.length;
      rest = rest.subarray(fitting.length);
    }
  }
  yield { body: part.subarray(0, used), isLast: true };
}
