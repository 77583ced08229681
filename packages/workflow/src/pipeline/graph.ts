import { existsSync } from 'node:fs';
import { defined } from '#api/assert.js';
import { refuse } from '../definition/source.js';
import type { FieldPath, Source } from '../definition/source.js';
import { FileIndex } from './file-index.js';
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
  private readonly links: Map<string, { edges: Edge[]; later: string[] }>;

  constructor(
    private readonly source: Source,
    nodes: readonly Node[],
    private readonly isThere: (input: string) => boolean = existsSync,
  ) {
    this.links = new Map(nodes.map(({ name }) => [name, { edges: [], later: [] }]));
    const makers = this.indexOutputs(nodes);
    for (const node of nodes) this.linksOf(node.name).edges = this.edgesInto(node, makers);
    const placed = new Set<string>();
    for (const { name } of nodes) if (!placed.has(name)) this.place(name, placed);
    for (const name of this.order) for (const earlier of this.before(name)) this.linksOf(earlier).later.push(name);
  }

  before(name: string): string[] {
    return [...new Set(this.linksOf(name).edges.map(({ from }) => from))];
  }

  /** The steps that come directly after it, in order. */
  after(name: string): readonly string[] {
    return this.linksOf(name).later;
  }

  /** Each input that a step makes, with that step. */
  madeInputs(name: string): Edge[] {
    return this.linksOf(name).edges.filter(({ file }) => file !== undefined);
  }

  /** All that come after any of these steps, in order. */
  descendantsOf(...names: string[]): string[] {
    const found = new Set(names.flatMap((name) => this.after(name)));
    // A Set's iterator also visits what is added on the way.
    for (const name of found) for (const later of this.after(name)) found.add(later);
    return found.size === 0 ? [] : this.order.filter((name) => found.has(name));
  }

  private linksOf(name: string): { edges: Edge[]; later: string[] } {
    return defined(this.links.get(name), 'a step of the graph');
  }

  private indexOutputs(nodes: readonly Node[]): FileIndex<string> {
    const makers = new FileIndex<string>();
    for (const { name, outputs } of nodes) {
      for (const output of outputs) {
        const [owner, theirs] = makers.overlapping(output)[0] ?? [];
        if (!theirs) continue;
        const clash = theirs.name === output.name ? 'is also an output' : `overlaps ${theirs.name}, an output`;
        throw refuse(this.source, output.field, `${output.name} ${clash} of step ${owner}; give each step its own`);
      }
      for (const output of outputs) makers.add(name, output);
    }
    return makers;
  }

  private edgesInto({ inputs, needs }: Node, outputs: FileIndex<string>): Edge[] {
    const named = needs.map(({ name, field }) => {
      if (this.links.has(name)) return { from: name, field };
      throw refuse(
        this.source,
        field,
        `there is no step "${name}"; the steps are ${[...this.links.keys()].join(', ')}`,
      );
    });
    const byFile = inputs.flatMap((input) => {
      const { name: file, field, path } = input;
      const makers = [...new Set(outputs.overlapping(input).map(([maker]) => maker))];
      if (makers.length > 0 || this.isThere(path)) return makers.map((from) => ({ from, field, file }));
      const fix = /[*?]/.test(file) ? 'name its folder, as globs are not expanded' : "list it in a step's outputs";
      throw refuse(this.source, field, `there is no ${path}, and no step makes it; mend the path, or ${fix}`);
    });
    return [...byFile, ...named];
  }

  /** Appends a step to the order, after all that it depends on. It does not recurse, as a chain may be thousands long. */
  private place(first: string, placed: Set<string>): void {
    const visit = (name: string) => ({ name, edges: this.linksOf(name).edges.values() });
    const trail = [visit(first)];
    const onTrail = new Set([first]);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const edge = top.edges.next().value;
      if (!edge) {
        trail.pop();
        onTrail.delete(top.name);
        placed.add(top.name);
        this.order.push(top.name);
      } else if (onTrail.has(edge.from)) {
        const names = [...onTrail];
        throw this.cycle(names.slice(names.indexOf(edge.from)), edge);
      } else if (!placed.has(edge.from)) {
        trail.push(visit(edge.from));
        onTrail.add(edge.from);
      }
    }
  }

  private cycle(names: readonly string[], closing: Edge): Error {
    const links = names.map((name, i) => {
      const { from, file } = this.linksOf(name).edges.find((edge) => edge.from === names[(i + 1) % names.length])!;
      return file === undefined ? `${name} needs ${from}` : `${name} reads ${file} from ${from}`;
    });
    return refuse(this.source, closing.field, `this makes a cycle: ${links.join(', ')}; remove one of these links`);
  }
}
