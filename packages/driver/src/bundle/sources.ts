import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Message, Plugin } from 'esbuild';

const LOCATES_ITSELF = /import\.meta|__dirname|__filename/;

/**
 * Compiles each file by itself, so that it keeps its own location and gets Inversify's kind of decorators. A tsconfig
 * for the whole build could do the latter, but would hide the `paths` of the user's own.
 */
export const sourcesPlugin: Plugin = {
  name: 'imru-sources',
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: 'file' }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const isTypeScript = path.endsWith('ts');
      if (!isTypeScript && !LOCATES_ITSELF.test(source)) return { contents: source, loader: 'js' };
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), main: false };
      try {
        const { code } = await build.esbuild.transform(source, {
          loader: isTypeScript ? 'ts' : 'js',
          sourcefile: meta.url,
          keepNames: true,
          sourcemap: 'inline',
          sourcesContent: false,
          // Fields are assigned in the constructor, so that their initialisers can read injected parameters.
          tsconfigRaw: { compilerOptions: { experimentalDecorators: true, useDefineForClassFields: false } },
          define: {
            'import.meta': JSON.stringify(meta),
            __filename: JSON.stringify(meta.filename),
            __dirname: JSON.stringify(meta.dirname),
          },
        });
        // Only in a TypeScript file does esbuild let a re-export name a type.
        return { contents: code, loader: isTypeScript ? 'ts' : 'js' };
      } catch (error) {
        const { errors } = error as { errors: Message[] };
        return {
          errors: errors.map(({ text, location }) => ({ text, location: location && { ...location, file: path } })),
        };
      }
    });
  },
};
