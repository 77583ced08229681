import assert from 'node:assert';
import { CHECKOUT } from '../host.js';

/** Whatever else a host sees is the real machine's. */
const PRIVATE_FOLDER = /^\/(tmp|run|home)(\/|$)/;

/**
 * Runs a pod's first container as a process on a new host, as the pod's user, with its volumes. The image is not
 * used: the process has this machine's Node. Resolves to `{ host, main }`.
 */
export async function startContainer(plane, network, pod) {
  const { metadata, spec } = pod;
  const [container] = spec.containers;
  const find = (kind, name) => plane.call('GET', `/api/v1/namespaces/${metadata.namespace}/${kind}/${name}`);
  const files = {};
  const folders = {};
  for (const { name, mountPath } of container.volumeMounts ?? []) {
    const path = mountPath.replace(/^\/var\/run\//, '/run/');
    assert.match(path, PRIVATE_FOLDER);
    const { secret, projected, persistentVolumeClaim: claim } = spec.volumes.find((volume) => volume.name === name);
    if (secret) {
      const { data = {} } = (await find('secrets', secret.secretName)) ?? {};
      for (const [key, value] of Object.entries(data)) files[`${path}/${key}`] = Buffer.from(value, 'base64');
    } else if (projected) {
      files[`${path}/token`] = await plane.tokenOf(metadata.namespace, spec.serviceAccountName);
      files[`${path}/ca.crt`] = plane.certificate;
      files[`${path}/namespace`] = metadata.namespace;
    } else if (claim) {
      const { volumeName } = (await find('persistentvolumeclaims', claim.claimName)).spec;
      folders[path] = (await plane.call('GET', `/api/v1/persistentvolumes/${volumeName}`)).spec.hostPath.path;
    }
  }

  // A claim holds a project, whose imru is a link to the checkout.
  const visible = Object.keys(folders).length > 0 ? [CHECKOUT, ...Object.values(folders)] : [];
  const host = await network.add(metadata.name, visible);
  for (const [path, content] of Object.entries(files)) host.write(path, content);
  for (const [path, folder] of Object.entries(folders)) await host.run(['mount', '--mkdir', '--bind', folder, path]);
  // The rest of the root is closed to the pod's user already. An emptyDir is open to all, with no sticky bit.
  if (container.securityContext?.readOnlyRootFilesystem) await host.sh('chmod 555 /var/tmp; chmod 777 /tmp');
  const env = {
    HOME: '/home/node',
    KUBERNETES_SERVICE_HOST: plane.address,
    KUBERNETES_SERVICE_PORT: String(plane.port),
    ...Object.fromEntries((container.env ?? []).map(({ name, value }) => [name, value])),
  };
  const user = container.securityContext?.runAsUser ?? spec.securityContext.runAsUser;
  const asUser = ['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups', '--no-new-privs'];
  // Kubernetes expands $(NAME) in a command, and takes $$ for one dollar sign.
  const expand = (word) => word.replace(/\$\$|\$\((\w+)\)/g, (all, name) => (name ? (env[name] ?? all) : '$'));
  const command = [...container.command, ...(container.args ?? [])].map(expand);
  // A container's program is process 1, unless the pod has that of the pause container, which the host's stands for.
  const alone = spec.shareProcessNamespace ? [] : ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc'];
  return { host, main: host.start([...alone, ...asUser, ...command], { cwd: container.workingDir, env }) };
}
