// No test may use this machine's AWS credentials, or ask AWS or a metadata address. Every vitest config imports this.
import { devNull } from 'node:os';

/** Nothing listens at this endpoint. A test of S3 names its own server. */
export const AWS_GUARD = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_ACCESS_KEY_ID: 'no-such-key',
  AWS_SECRET_ACCESS_KEY: 'no-such-secret',
};

for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
Object.assign(process.env, AWS_GUARD);
