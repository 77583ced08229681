// The messages of onnx.proto that an export needs. The numbers are that file's field numbers and enumerations.
import { PbfWriter } from 'pbf';

export type ElementType = 'uint8' | 'int64' | 'string' | 'double';

export interface Tensor {
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly values: readonly (number | string)[];
}

/** A number is an integer, and a list is one of integers or of strings. */
export type Attribute =
  number | Tensor | { readonly ints: readonly number[] } | { readonly strings: readonly string[] };

export interface Node {
  /** A runtime shows it when the node fails. */
  readonly name?: string | undefined;
  readonly operator: string;
  readonly domain: string;
  readonly inputs: readonly string[];
  readonly output: string;
  readonly attributes: Readonly<Record<string, Attribute>>;
}

/** An input or output of the graph: any number of rows, `width` wide. */
export interface Port {
  readonly name: string;
  readonly type: ElementType;
  readonly width: number;
}

export interface OnnxModel {
  readonly name: string;
  /** The version of each domain's operators. */
  readonly opsets: ReadonlyMap<string, number>;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly constants: ReadonlyMap<string, Tensor>;
  readonly nodes: readonly Node[];
  readonly metadata: Readonly<Record<string, string>>;
}

export const TYPE_CODES: Record<ElementType, number> = { uint8: 2, int64: 7, string: 8, double: 11 };
const ATTRIBUTE_CODES = { int: 2, tensor: 4, ints: 7, strings: 8 };
const IR_VERSION = 9;

export function encodeModel(model: OnnxModel): Uint8Array {
  const out = new PbfWriter();
  const message = (field: number, write: () => void) => out.writeMessage(field, write, undefined);
  const texts = (field: number, values: readonly unknown[]) => {
    for (const value of values) out.writeStringField(field, String(value));
  };

  const tensor = ({ type, shape, values }: Tensor) => {
    out.writePackedVarint(1, shape as number[]);
    out.writeVarintField(2, TYPE_CODES[type]);
    if (type === 'string') texts(6, values);
    else if (type === 'double') out.writePackedDouble(10, values as number[]);
    else out.writePackedVarint(type === 'int64' ? 7 : 5, values as number[]);
  };

  const attribute = (name: string, value: Attribute) => {
    out.writeStringField(1, name);
    if (typeof value === 'number') {
      out.writeVarintField(3, value);
      out.writeVarintField(20, ATTRIBUTE_CODES.int);
    } else if ('ints' in value) {
      out.writePackedVarint(8, value.ints as number[]);
      out.writeVarintField(20, ATTRIBUTE_CODES.ints);
    } else if ('strings' in value) {
      texts(9, value.strings);
      out.writeVarintField(20, ATTRIBUTE_CODES.strings);
    } else {
      message(5, () => tensor(value));
      out.writeVarintField(20, ATTRIBUTE_CODES.tensor);
    }
  };

  const node = ({ name, operator, domain, inputs, output, attributes }: Node) => {
    texts(1, inputs);
    out.writeStringField(2, output);
    if (name) out.writeStringField(3, name);
    out.writeStringField(4, operator);
    for (const [key, value] of Object.entries(attributes)) message(5, () => attribute(key, value));
    out.writeStringField(7, domain);
  };

  const port = ({ name, type, width }: Port) => {
    const shape = () => {
      message(1, () => out.writeStringField(2, 'N'));
      message(1, () => out.writeVarintField(1, width));
    };
    const tensorType = () => {
      out.writeVarintField(1, TYPE_CODES[type]);
      message(2, shape);
    };
    out.writeStringField(1, name);
    message(2, () => message(1, tensorType));
  };

  out.writeVarintField(1, IR_VERSION);
  out.writeStringField(2, 'imru');
  message(7, () => {
    for (const each of model.nodes) message(1, () => node(each));
    out.writeStringField(2, model.name);
    for (const [name, constant] of model.constants) {
      message(5, () => {
        tensor(constant);
        out.writeStringField(8, name);
      });
    }
    for (const input of model.inputs) message(11, () => port(input));
    for (const output of model.outputs) message(12, () => port(output));
  });
  for (const [domain, version] of model.opsets) {
    message(8, () => {
      out.writeStringField(1, domain);
      out.writeVarintField(2, version);
    });
  }
  for (const [key, value] of Object.entries(model.metadata)) {
    message(14, () => {
      out.writeStringField(1, key);
      out.writeStringField(2, value);
    });
  }
  return out.finish();
}
