/** The text from a file's `start` on. */
export interface Head {
  readonly path: string;
  readonly start: number;
  readonly bytes: Buffer;
  readonly whole: boolean;
}
