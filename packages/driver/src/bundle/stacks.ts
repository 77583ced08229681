import { SourceMap } from 'node:module';
import type { SourceMapPayload } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ErrorReport, ThrownError } from '#api/report.js';
import { BUNDLE_FILE } from '#engine/bundled-job.js';

const BUNDLE_LOCATION = new RegExp(`${BUNDLE_FILE.replace('.', '\\.')}:(\\d+):(\\d+)`, 'g');
const OWN_FRAME =
  /\n +at .*(evaluator\.cjs|cli\/dist\/bundle\/[\w-]+\.js|commander\/lib\/command\.js):\d+:\d+\)?(?=\n|$)/g;

/** Rewrites stack traces from the bundle's lines to those of the job's source, and drops imru's own frames. */
export class StackMapper {
  private map?: SourceMap;

  constructor(private readonly sourceMap: string) {}

  text(text: string): string {
    return text.replace(OWN_FRAME, '').replace(BUNDLE_LOCATION, (found, line: string, column: string) => {
      this.map ??= new SourceMap(JSON.parse(this.sourceMap) as SourceMapPayload);
      const entry = this.map.findEntry(Number(line) - 1, Number(column) - 1);
      if (!('originalSource' in entry) || !entry.originalSource) return found;
      const source = entry.originalSource;
      const file = source.startsWith('file:') ? fileURLToPath(source) : resolve('/', decodeURIComponent(source));
      return `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    });
  }

  thrown({ stack, cause, ...rest }: ThrownError): ThrownError {
    return { ...rest, ...(stack && { stack: this.text(stack) }), ...(cause && { cause: this.thrown(cause) }) };
  }

  report(error: ErrorReport): ErrorReport {
    return error.cause ? { ...error, cause: this.thrown(error.cause) } : error;
  }
}
