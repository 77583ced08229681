import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { InputError } from '#api/errors.js';
import { defaultProvider, loadConfig } from './aws-config.js';
import type { Access } from './credentials.js';

const MAX_ATTEMPTS = 10;
const RENEW_EARLY_MS = 5 * 60_000;
/** The library reads each file once for the life of the process, and would miss keys that are renewed in it. */
const AFRESH = { ignoreCache: true };

/** Looks where AWS's own tools do: in the environment, in profiles, and for a role. */
export async function findAccess(): Promise<Access> {
  const endpoint = await setting(['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'], 'endpoint_url');
  if (endpoint !== undefined && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new InputError(`AWS_ENDPOINT_URL must be a URL such as https://host:9000, not "${endpoint}"`);
  }
  const region = (await setting(['AWS_REGION', 'AWS_DEFAULT_REGION'], 'region')) ?? 'us-east-1';
  if (!/^[\w-]+$/.test(region)) throw new InputError(`AWS_REGION must be a region such as eu-west-1, not "${region}"`);
  const maxAttempts = Number(await setting(['AWS_MAX_ATTEMPTS'], 'max_attempts')) || MAX_ATTEMPTS;
  return { id: randomUUID(), endpoint, region, maxAttempts, ca: await readCa(), ...(await findCredentials(region)) };
}

/** From the environment, else from the profile's section of services, else from the profile. */
function setting(variables: string[], key: string): Promise<string | undefined> {
  return loadConfig<string | undefined>(
    {
      environmentVariableSelector: (env) => variables.map((name) => env[name]).find(Boolean),
      configFileSelector: (profile, all) => all?.[`services.${profile.services}`]?.[`s3.${key}`] ?? profile[key],
      default: undefined,
    },
    AFRESH,
  )();
}

async function readCa(): Promise<string | undefined> {
  const path = await setting(['AWS_CA_BUNDLE'], 'ca_bundle');
  if (path === undefined) return undefined;
  return readFile(path, 'utf8').catch((error: Error) => {
    throw new InputError(`AWS_CA_BUNDLE must be a file of certificates (${error.message})`);
  });
}

async function findCredentials(region: string): Promise<Pick<Access, 'credentials' | 'lack' | 'renewAtMs'>> {
  try {
    const found = await defaultProvider({ ...AFRESH, parentClientConfig: { region } })();
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = found;
    const endMs = expiration?.getTime();
    const renewAtMs = endMs && Math.max(endMs - RENEW_EARLY_MS, (Date.now() + endMs) / 2);
    return { credentials: { accessKeyId, secretAccessKey, sessionToken }, renewAtMs };
  } catch (error) {
    // A public bucket needs none, so this is told only once a request is denied.
    const { message } = error as Error;
    const { AWS_PROFILE: profile } = process.env;
    if (!message.includes('from any providers')) return { lack: `the credentials could not be had (${message})` };
    if (profile) return { lack: `the profile "${profile}" gave no credentials; check AWS_PROFILE and ~/.aws/config` };
    return { lack: 'no credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY' };
  }
}
