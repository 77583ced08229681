export type Limit =
  | 'none'
  | 'silence'
  | 'recovery'
  | 'load'
  | 'update'
  | 'checkpoint'
  | 'reduce'
  | 'communication'
  | 'slow-host'
  | 'slow-partition'
  | 'uneven-partitions'
  | 'few-partitions'
  | 'shared-cores'
  | 'jitter'
  | 'map';

export interface Diagnosis {
  limit: Limit;
  sentence: string;
}
