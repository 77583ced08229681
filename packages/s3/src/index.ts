// A job's bundle takes this module from its host, which has the credentials, so stored bundles depend on these names.
// All that speaks to S3 is loaded on first use.
import type { Content } from './upload.js';

export { Objects } from './objects.js';

/** The object appears whole or not at all. A chunk may be written again once the next is asked for. */
export async function writeObject(path: string, content: Content): Promise<void> {
  return (await import('./upload.js')).upload(path, content);
}

/** Refuses an object that could not be written, and leaves it as it is. */
export async function checkWritable(path: string): Promise<void> {
  return (await import('./upload.js')).rehearseUpload(path);
}
