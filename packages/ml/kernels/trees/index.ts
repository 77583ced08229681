export { binRows, keyEdges } from './bins';
export { logistic, softmax, squared } from './gradients';
export { addDense, addSparse, drain, fillZeros } from './histogram';
export { pick, routeDense, routeSparse, sample, settle } from './rows';
