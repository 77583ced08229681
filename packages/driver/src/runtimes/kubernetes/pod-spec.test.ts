import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BOOTSTRAP } from '../../deploy/call-in/bootstrap.js';
import { selectRuntime } from '../select.js';
import { podOf } from './pod-spec.js';
import { readTemplate } from './template.js';

function podFrom(text: string, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'imru-template-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'pod.yaml'), text);
  const template = readTemplate(join(folder, 'pod.yaml'));
  return JSON.parse(JSON.stringify(podOf({ fleet: 'f', template, ...settings }, { secret: 's', command: ['node'] })));
}

test("a template is laid over imru's pod", () => {
  const { metadata, spec } = podFrom(
    `\uFEFFapiVersion: v1
kind: Pod
metadata: { name: mine, creationTimestamp: null, labels: { team: ml, imru/fleet: other } }
spec:
  restartPolicy: Always
  securityContext: { runAsUser: null }
  volumes: [{ name: big, secret: { secretName: x, defaultMode: 0440 } }]
  containers:
    - { name: proxy, image: proxy }
    - name: evaluator
      image: mine
      command: [sleep]
      args: [forever]
      env: [{ name: SINCE, value: 2024-01-01 }]
      resources: { limits: { cpu: 500m } }
      volumeMounts: [{ name: big, mountPath: /tmp }]
status: {}
---
`,
    { memoryMb: 1000 },
  );
  expect(metadata).toEqual({ labels: { team: 'ml', 'imru/fleet': 'f', 'app.kubernetes.io/managed-by': 'imru' } });
  expect(spec.restartPolicy).toBe('Never');
  expect(spec.securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  expect(spec.volumes.at(-1).secret.defaultMode).toBe(0o440);
  const [evaluator, proxy] = spec.containers;
  expect(proxy).toEqual({ name: 'proxy', image: 'proxy' });
  expect(evaluator).toMatchObject({ image: 'mine', command: ['node'] });
  expect(evaluator.args).toBeUndefined();
  expect(evaluator.env.at(-1)).toEqual({ name: 'SINCE', value: '2024-01-01' });
  expect(evaluator.resources).toEqual({ requests: {}, limits: { cpu: '500m', memory: '1128Mi' } });
  expect(evaluator.volumeMounts.map(({ name }) => name)).toEqual(['imru-ticket', 'big']);
});

test("the image is the flag's, the template's or the stock one", () => {
  const template =
    '{ "kind": "PodTemplate", "template": { "spec": { "containers": [{ "name": "a", "image": "b" }] } } }';
  expect(podFrom(template, { image: 'flag' }).spec.containers).toMatchObject([{ name: 'evaluator', image: 'flag' }]);
  expect(podFrom(template).spec.containers).toMatchObject([{ image: 'b' }]);
  expect(podFrom('spec:').spec.containers).toMatchObject([{ image: `node:${process.versions.node}-slim` }]);
});

test.each([
  ['', /is empty/],
  ['- a', /is not a mapping/],
  ['spec: {', /cannot be read: .* at line 1/],
  ['spec: {}\n---\nspec: {}', /holds 2 documents/],
  ['kind: Deployment', /of the kind "Deployment"/],
  ['nodeSelector: { a: b }', /has "nodeSelector" outside "spec"/],
  ['metadata: { label: { a: b } }', /has "label" in its "metadata"/],
  ['spec: { containers: { image: a } }', /"containers" that are not a list/],
])('the template %j is refused', (text, message) => {
  expect(() => podFrom(text)).toThrow(message);
});

test.each([
  [{ k8sNamespace: 'a/b' }, /--k8s-namespace takes .* not "a\/b"/],
  [{ k8sImage: '' }, /--k8s-image takes/],
  [{ k8sPodTemplate: '/no/pod.yaml' }, /pod template \/no\/pod.yaml cannot be read/],
])('%j is refused before a run begins', (flags, message) => {
  expect(() => selectRuntime({ kubernetes: true, ...flags })).toThrow(message);
});

test('the bootstrap has nothing that Kubernetes expands in a command', () => {
  expect(BOOTSTRAP).not.toMatch(/\$[$(]/);
});
