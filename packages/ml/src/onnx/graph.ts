import { TYPE_CODES, encodeModel } from './proto.js';
import type { Attribute, ElementType, Node, Port, Tensor } from './proto.js';

/** The name of a tensor, or a constant. */
export type Value = string | number;

const ML = 'ai.onnx.ml';
const OPSET = 19;
/** The version of that domain which each of its operators needs. The lowest that will do lets older runtimes in. */
const ML_VERSIONS = new Map([
  ['LabelEncoder', 2],
  ['TreeEnsemble', 5],
]);

export function doubles(values: readonly number[], shape = [values.length]): Tensor {
  return { type: 'double', shape, values };
}

/** Builds a graph node by node. Each method returns the name of the tensor that it made. */
export class Graph {
  private readonly outputs: Port[] = [];
  private readonly constants = new Map<string, Tensor>();
  private readonly nodes: Node[] = [];
  private readonly opsets = new Map([['', OPSET]]);
  /** No input's name starts so. */
  private prefix = '_';

  constructor(private readonly inputs: readonly Port[]) {
    while (inputs.some(({ name }) => name.startsWith(this.prefix))) this.prefix += '_';
  }

  constant(tensor: Tensor): string {
    const name = `${this.prefix}constant${this.constants.size}`;
    this.constants.set(name, tensor);
    return name;
  }

  add(operator: string, values: readonly Value[], attributes: Record<string, Attribute> = {}, name?: string): string {
    const version = ML_VERSIONS.get(operator);
    if (version) this.opsets.set(ML, Math.max(version, this.opsets.get(ML) ?? 0));
    const inputs = values.map((value) => (typeof value === 'number' ? this.constant(doubles([value])) : value));
    const output = `${this.prefix}${operator}${this.nodes.length}`;
    this.nodes.push({ name, operator, domain: version ? ML : '', inputs, output, attributes });
    return output;
  }

  cast(value: string, type: ElementType): string {
    return this.add('Cast', [value], { to: TYPE_CODES[type] });
  }

  /** Columns side by side. */
  join(values: readonly Value[]): string {
    return this.add('Concat', values, { axis: 1 });
  }

  /** For the operators that take their axis as an input. */
  along(operator: string, value: string, axis: number, attributes?: Record<string, Attribute>): string {
    return this.add(operator, [value, this.constant({ type: 'int64', shape: [1], values: [axis] })], attributes);
  }

  output(value: string, port: Port): void {
    this.nodes.push({ operator: 'Identity', domain: '', inputs: [value], output: port.name, attributes: {} });
    this.outputs.push(port);
  }

  encode(name: string, metadata: Record<string, string>): Uint8Array {
    const { opsets, inputs, outputs, constants, nodes } = this;
    return encodeModel({ name, opsets, inputs, outputs, constants, nodes, metadata });
  }
}
