export { writeInAttempt } from './attempt-file.js';
export { diskFiles, openFiles, statIfThere } from './files.js';
export { checkOutput, writeOutput } from './output-file.js';
export { isS3, pathIn, resolvePath } from './paths.js';
export { replaceFile } from './replace-file.js';
