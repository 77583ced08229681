// docs/exports.md, from the declaration files of the package's entry points.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { API, SymbolFlags } from 'typescript/sync';
import { escapeMarkdown, headingLink } from './markdown.js';

export function exportsPage(root) {
  const { name, exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.entries(exports)
    .filter(([, file]) => file.endsWith('.js'))
    .map(([path, file]) => ({ specifier: join(name, path), file: join(root, file.replace(/\.js$/, '.d.ts')) }));
  const api = new API({ cwd: root });
  try {
    const files = entries.map(({ file }) => file);
    const program = api.createProgram(files, { noLib: true, types: [] });
    return [
      '# Exports',
      'Everything that a program can import, with the first sentence of its doc comment. A name links to its source.',
      entries.map(({ specifier }) => `- ${headingLink(specifier)}`).join('\n'),
      ...entries.flatMap(({ specifier, file }) => sectionOf(specifier, exportsOf(program, file), root)),
    ].join('\n\n');
  } finally {
    api.close();
  }
}

function exportsOf(program, file) {
  const { checker } = program.getProject();
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).map((exported) => {
    const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    return {
      name: exported.name,
      isValue: (symbol.flags & SymbolFlags.Value) !== 0,
      file: symbol.declarations[0].resolve().getSourceFile().fileName,
      comment: checker.getDocumentationCommentOfSymbol(symbol),
    };
  });
}

function sectionOf(specifier, exported, root) {
  const sorted = exported.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
  const list = (isValue) => sorted.flatMap((it) => (it.isValue === isValue ? item(it, root) : [])).join('\n');
  return [`## ${specifier}`, list(true), '**Types**', list(false)];
}

function item({ name, file, comment }, root) {
  if (/node_modules\/@inversifyjs\//.test(file)) return `- \`${name}\`: Inversify's own.`;
  const source = relative(join(root, 'docs'), file).replace(/\/dist\/(.*)\.d\.ts$/, '/src/$1.ts');
  const [sentence] = comment.replaceAll('\n', ' ').split(/(?<=\.) (?=[A-Z`])/);
  return `- [\`${name}\`](${source})${sentence && `: ${escapeMarkdown(sentence)}`}`;
}
