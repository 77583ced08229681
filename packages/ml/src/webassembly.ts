// The little of the WebAssembly API that the kernels need. TypeScript declares it only beside the DOM.
export interface Memory {
  readonly buffer: ArrayBuffer;
}

interface Api {
  Memory: new (limits: { initial: number; maximum: number }) => Memory;
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: object };
}

const PAGE_BYTES = 65_536;
const { WebAssembly: api } = globalThis as unknown as { WebAssembly: Api };

/** It cannot grow, since growing would detach every array that views it. */
export function createMemory(bytes: number): Memory {
  const pages = Math.ceil(bytes / PAGE_BYTES);
  return new api.Memory({ initial: pages, maximum: pages });
}

/** Gives the kernel's instance for a memory. It compiles the kernel once, on first use. */
export function defineKernel<Exports>(base64: string): (memory: Memory) => Exports {
  const instances = new WeakMap<Memory, Exports>();
  let module: object | undefined;
  return (memory) => {
    module ??= new api.Module(Buffer.from(base64, 'base64'));
    if (!instances.has(memory)) instances.set(memory, new api.Instance(module, { env: { memory } }).exports as Exports);
    return instances.get(memory)!;
  };
}
