import { InputError } from '#api';
import type { Context, DataLoader, Partition, PlanContext } from '#api';
import { featureCountOf } from '#cells';
import { loadTable, planTable } from '#data';
import type { Table, TableOptions, TablePart, TableSchema } from '#data';
import { allocate } from '../arena.js';
import type { DesignParams } from './params.js';

interface Parts {
  /** In the first partition only. `imru train` stores it with the model. */
  readonly schema?: TableSchema;
  readonly training: TablePart;
  readonly validation: TablePart | undefined;
}

/** Categories are codes, and gaps are NaN. Runs on a fleet share them, so nothing here depends on the fit. */
export interface Tables {
  readonly training: Table;
  readonly validation: Table | undefined;
}

/** Without a kind of labels, a label is only kept out of the features, so it may be text. */
export function loaderOf(kind: TableOptions['labels']): new () => DataLoader<Tables, Parts, DesignParams> {
  return class TableLoader {
    /** Held-out rows are spread over the same partitions, and read into the same features. */
    async plan(context: PlanContext<DesignParams>): Promise<Parts[]> {
      const { file, validate, label, format, separator, decimal, headerLine, indexBase, dropMissing } = context.params;
      if (file === undefined)
        throw new InputError('the job needs rows: set the parameter `file`, or the run option `data`');
      const { columns, exclude, oneHot, text, dates, weight, naValues, impute: gaps } = context.params;
      const labels = kind ?? (label === undefined ? undefined : 'classes');
      const shared = { label, labels, format, separator, decimal, headerLine, indexBase, dropMissing };
      const choice = { columns, exclude, oneHot, text, dates, weight, naValues, gaps, codes: true };
      const parts = await planTable({ ...shared, ...choice, files: [file].flat() }, context);
      const { schema } = parts[0]!;
      const alike = { ...context, requested: true, partitions: parts.length };
      const heldOut =
        validate && (await planTable({ ...shared, files: [validate].flat(), schema, weighted: true }, alike));
      return parts.map((training, i) => ({
        ...(i === 0 && { schema: withoutCodes(schema) }),
        training,
        validation: heldOut ? heldOut[i] : undefined,
      }));
    }

    key({ descriptor: { training, validation } }: Partition<Parts>): unknown {
      return [training, validation];
    }

    /** Dense values go straight to where kernels can read them. */
    async load({ descriptor: { training, validation } }: Partition<Parts>, context: Context): Promise<Tables> {
      const load = (part: TablePart) => loadTable(part, context, allocate);
      return { training: await load(training), validation: validation && (await load(validation)) };
    }
  };
}

/** A program that reads rows by a model's schema expects a feature for each category. */
function withoutCodes({ codes, ...schema }: TableSchema): TableSchema {
  return codes && schema.indexBase === undefined ? { ...schema, featureCount: featureCountOf(schema) } : schema;
}
