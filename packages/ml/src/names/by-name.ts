export { lookUp, toName } from '#predict/names.js';
export type { Name } from '#predict/names.js';
export { recordOf } from '#predict/rules.js';
