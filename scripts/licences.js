// Whoever ships a library inside a bundle must ship its licence. The libraries are found in esbuild's own record of a build.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const LIBRARY = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice)/i;

/** The folders of the libraries in each bundle made so far, since some bundles are inputs of later ones. */
const librariesByBundle = new Map();

/**
 * esbuild's `build`, which also writes `NAME.licences.txt` beside each entry point's bundle, for all the libraries in the
 * build's output. `embedded` has the metafiles of builds whose code it holds as strings. A plugin may add to it meanwhile.
 */
export async function buildWithLicences(options, embedded = []) {
  const { metafile } = await build({ ...options, metafile: true });
  const libraries = new Set([metafile, ...embedded].flatMap(librariesIn));
  for (const [file, { entryPoint }] of Object.entries(metafile.outputs)) {
    // esbuild also calls the target of an `import()` an entry point.
    if (!entryPoint || !options.entryPoints.includes(resolve(entryPoint))) continue;
    librariesByBundle.set(resolve(file), [...libraries]);
    if (libraries.size > 0) writeFileSync(licencesBeside(file), licencesOf(libraries));
  }
}

export const licencesBeside = (bundle) => `${bundle}.licences.txt`;

function librariesIn({ outputs }) {
  return Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0))
    .flatMap((file) => librariesByBundle.get(resolve(file)) ?? LIBRARY.exec(resolve(file))?.[0] ?? []);
}

/** Each text once, below the names of the libraries that have it. */
function licencesOf(libraries) {
  const namesByText = new Map();
  for (const folder of [...libraries].sort((a, b) => a.localeCompare(b, 'en'))) {
    const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
    const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8').trim());
    const text = texts.join('\n\n') || `Licensed under ${license}. The package holds no copy of the text.`;
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  return `${[...namesByText].map(([text, names]) => `${names.join('\n')}\n\n${text}`).join('\n\n---\n\n')}\n`;
}
