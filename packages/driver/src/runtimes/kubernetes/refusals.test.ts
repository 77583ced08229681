import { expect, test } from 'vitest';
import { ApiError } from './api.js';
import { problemOfRefusal } from './refusals.js';

test.each([
  ['pods', 'pods=1', 'pods=1', 'pods=1', false],
  ['pods', 'pods=1', 'pods=2', 'pods=2', true],
  ['pods', 'requests.cpu=1', 'requests.cpu=1', 'requests.cpu=1500m', false],
  ['pods', 'requests.cpu=700m', 'requests.cpu=1', 'requests.cpu=1400m', true],
  ['pods', 'limits.memory=640Mi,pods=1', 'limits.memory=640Mi,pods=9', 'limits.memory=1Gi,pods=9', false],
  ['pods', 'limits.memory=512Mi,pods=1', 'limits.memory=1Gi,pods=9', 'limits.memory=1Gi,pods=9', true],
  ['secrets', 'secrets=1', 'secrets=1', 'secrets=1', true],
])(
  '%s that ask for %s beside %s, under a quota of %s: worth a wait is %s',
  (kind, requested, used, limited, passing) => {
    const message = `${kind} "a" is forbidden: exceeded quota: team, requested: ${requested}, used: ${used}, limited: ${limited}`;
    expect(problemOfRefusal(new ApiError(message, 403), { identity: 'you' })).toMatchObject({ passing });
  },
);
