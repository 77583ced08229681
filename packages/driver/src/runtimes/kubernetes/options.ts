import type { RemoteOptions } from '../../deploy/remote-options.js';

/** What each evaluator's pod is like. */
export interface KubernetesOptions extends RemoteOptions {
  /** Default: the driver's own namespace inside a cluster, and that of `kubectl`'s context outside. */
  namespace?: string;
  /** Any image that has Node. Default: the template's, or else the stock image of the driver's version. */
  image?: string;
  /** A Pod to lay over imru's own: the path of a YAML or JSON file, or an object with `metadata` and `spec`. */
  podTemplate?: string | object;
}
