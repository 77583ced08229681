export { kmeans } from './kmeans/job.js';
export type { KMeansParams } from './kmeans/params.js';
export type { KMeansResult } from './kmeans/update.js';
export { loadModel, saveModel } from './model/file.js';
export type { Model } from './model/file.js';
