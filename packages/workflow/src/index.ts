export { WorkflowFailedError } from './failure.js';
export { pipeline } from './pipeline/pipeline.js';
export { resume } from './resume.js';
export { sweep } from './sweep/sweep.js';
export type {
  PipelineDefinition,
  PipelineOptions,
  PipelineReport,
  SweepDefinition,
  SweepOptions,
  SweepReport,
  WorkflowEvent,
} from './types.js';
