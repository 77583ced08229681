import { existsSync } from 'node:fs';
import { refuse } from '../definition/source.js';
import type { FieldPath, Source } from '../definition/source.js';
import { overlaps } from './paths.js';
import type { StepFile } from './paths.js';

export interface Node {
  name: string;
  inputs: StepFile[];
  outputs: StepFile[];
  needs: { name: string; field: FieldPath }[];
}

interface Edge {
  /** The step that comes first. */
  from: string;
  field: FieldPath;
  /** The input that it makes, if that is the reason. */
  file?: string;
}

/** The order of a pipeline's steps. It refuses steps that have none, or that could not all run. */
export class Graph {
  /** Each step after those that it depends on, and otherwise as written. */
  readonly order: string[] = [];
  private readonly edges = new Map<string, Edge[]>();
  private readonly ancestors = new Map<string, Set<string>>();

  constructor(
    private readonly source: Source,
    private readonly nodes: readonly Node[],
  ) {
    this.refuseSharedOutputs();
    for (const node of nodes) this.edges.set(node.name, this.edgesInto(node));
    for (const { name } of nodes) this.visit(name, []);
  }

  before(name: string): string[] {
    return [...new Set(this.edges.get(name)!.map(({ from }) => from))];
  }

  /** Each input that a step makes, with that step. */
  madeInputs(name: string): Edge[] {
    return this.edges.get(name)!.filter(({ file }) => file !== undefined);
  }

  descendantsOf(name: string): string[] {
    return this.order.filter((other) => this.ancestors.get(other)!.has(name));
  }

  /** Whether neither has to wait for the other. */
  areIndependent(a: string, b: string): boolean {
    return !this.ancestors.get(a)!.has(b) && !this.ancestors.get(b)!.has(a);
  }

  private refuseSharedOutputs(): void {
    const claimed: [string, StepFile][] = [];
    for (const { name, outputs } of this.nodes) {
      for (const output of outputs) {
        const [owner, theirs] = claimed.find(([, file]) => overlaps(file, output)) ?? [];
        if (!theirs) continue;
        const clash = theirs.name === output.name ? 'is also an output' : `overlaps ${theirs.name}, an output`;
        throw refuse(this.source, output.field, `${output.name} ${clash} of step ${owner}; give each step its own`);
      }
      claimed.push(...outputs.map((output): [string, StepFile] => [name, output]));
    }
  }

  private edgesInto({ inputs, needs }: Node): Edge[] {
    const names = this.nodes.map(({ name }) => name);
    const named = needs.map(({ name, field }) => {
      if (names.includes(name)) return { from: name, field };
      throw refuse(this.source, field, `there is no step "${name}"; the steps are ${names.join(', ')}`);
    });
    const byFile = inputs.flatMap((input) => {
      const { name: file, field, path } = input;
      const makers = this.nodes.filter(({ outputs }) => outputs.some((output) => overlaps(output, input)));
      if (makers.length > 0 || existsSync(path)) return makers.map(({ name }) => ({ from: name, field, file }));
      const fix = /[*?]/.test(file) ? 'name its folder, as globs are not expanded' : "list it in a step's outputs";
      throw refuse(this.source, field, `there is no ${path}, and no step makes it; mend the path, or ${fix}`);
    });
    return [...byFile, ...named];
  }

  private visit(name: string, trail: readonly string[]): Set<string> {
    const known = this.ancestors.get(name);
    if (known) return known;
    const path = [...trail, name];
    const ancestors = new Set<string>();
    for (const edge of this.edges.get(name)!) {
      if (path.includes(edge.from)) throw this.cycle(path.slice(path.indexOf(edge.from)), edge);
      for (const earlier of [edge.from, ...this.visit(edge.from, path)]) ancestors.add(earlier);
    }
    this.ancestors.set(name, ancestors);
    this.order.push(name);
    return ancestors;
  }

  private cycle(names: readonly string[], closing: Edge): Error {
    const links = names.map((name, i) => {
      const { from, file } = this.edges.get(name)!.find((edge) => edge.from === names[(i + 1) % names.length])!;
      return file === undefined ? `${name} needs ${from}` : `${name} reads ${file} from ${from}`;
    });
    return refuse(this.source, closing.field, `this makes a cycle: ${links.join(', ')}; remove one of these links`);
  }
}
