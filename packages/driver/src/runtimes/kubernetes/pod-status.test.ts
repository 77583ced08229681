import { expect, test } from 'vitest';
import { endingOf, failureToStart, obstacleOf } from './pod-status.js';

// The states that only a real kubelet reports, which the cluster tests cannot reach.
function podWith(status, state?) {
  const spec = { nodeName: 'node1', containers: [{ name: 'mesh' }, { name: 'evaluator' }] };
  const containerStatuses = [
    { name: 'mesh', image: 'mesh', state: { running: {} } },
    { name: 'evaluator', image: 'node:9', state },
  ];
  return { metadata: { name: 'pod' }, spec, status: { containerStatuses, ...status } };
}

const waiting = (reason, message) => podWith({}, { waiting: { reason, message } });
const exited = (terminated) => podWith({}, { terminated });

test.each(['Evicted', 'Terminated', 'OutOfcpu', 'DeadlineExceeded'])(
  'a pod that fails as %s was reclaimed',
  (reason) => {
    const pod = podWith({ phase: 'Failed', reason, message: 'why' });
    expect(endingOf(pod)).toMatchObject({ reason: `pod evicted from node1 (${reason}: why)`, reclaimed: true });
    expect(failureToStart(pod)).toEqual(endingOf(pod));
  },
);

test('a disruption that is only announced ends nothing', () => {
  expect(endingOf(podWith({ conditions: [{ type: 'DisruptionTarget', status: 'True' }] }))).toBeUndefined();
});

test.each([
  [waiting('ImagePullBackOff', 'Back-off pulling image: denied'), /node:9 cannot be pulled.*denied.*imagePullSecrets/],
  [waiting('InvalidImageName', 'bad'), /cannot be pulled/],
  [waiting('CreateContainerConfigError', 'secret "db" not found'), /secret "db" not found.*--k8s-pod-template/],
  [exited({ exitCode: 128, reason: 'StartError', message: 'exec: "node": executable file not found' }), /--k8s-image/],
  [exited({ exitCode: 80 }), /too old; name an image that has Node 20.19/],
  [exited({ exitCode: 137, reason: 'OOMKilled' }), /OOMKilled; .*--memory-mb/],
])('what keeps a pod from starting has a fix: %#', (pod, message) => {
  expect(failureToStart(pod).message).toMatch(message);
});

test('a pull that was throttled is waited for, also when the next status no longer says why', () => {
  const throttled = waiting('ErrImagePull', 'pull QPS exceeded');
  expect(failureToStart(throttled)).toBeUndefined();
  expect(obstacleOf(throttled).problem).toMatch(/cannot be pulled/);
  const backingOff = waiting('ImagePullBackOff', 'Back-off pulling image "node:9"');
  expect(failureToStart(backingOff, true)).toBeUndefined();
  expect(failureToStart(backingOff).problem).toMatch(/cannot be pulled/);
});
