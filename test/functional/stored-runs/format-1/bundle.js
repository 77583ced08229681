var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// from-host:imru
var require_imru = __commonJS({
  "from-host:imru"(exports, module) {
    module.exports = __imruRequire("imru");
  }
});

// tally.js
var tally_exports = {};
__export(tally_exports, {
  default: () => tally_default
});
var import_imru = __toESM(require_imru());
var Rows = class {
  plan({ partitions }) {
    return Array.from({ length: partitions }, (_, i) => ({ value: i + 1 }));
  }
  load({ descriptor }, { logger }) {
    logger.info("loaded");
    return Int32Array.of(descriptor.value);
  }
};
var Tally = class {
  total = 0;
  map(input, { data }) {
    return Int32Array.of(this.total += data[0] * input.step[0]);
  }
  snapshot() {
    return this.total;
  }
  restore(total) {
    this.total = total;
  }
};
var Collect = class {
  initialize({ params }) {
    return (0, import_imru.next)({ step: Int32Array.of(params.step) }, { state: /* @__PURE__ */ new Map() });
  }
  async update([total], { input, state, round, params }) {
    if (process.env.TALLY_SLOWLY) await new Promise((resolve) => setTimeout(resolve, 400));
    state.set(round, BigInt(total));
    const metrics = { total };
    return round < params.rounds ? (0, import_imru.next)(input, { metrics }) : (0, import_imru.done)(state, { metrics });
  }
};
var tally_default = (0, import_imru.defineJob)({
  module: "file:///jobs/tally.js",
  params: { rounds: 1, step: 1 },
  partitions: 3,
  data: Rows,
  map: Tally,
  reduce: import_imru.sum,
  update: Collect
});

// <stdin>
__imruExport(tally_exports);
