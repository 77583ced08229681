export { checkOutput, writeOutput } from './output-file.js';
export { replaceFile } from './replace-file.js';
