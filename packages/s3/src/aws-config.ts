// The build replaces this module with a bundle of what it exports.
export { defaultProvider } from '@aws-sdk/credential-provider-node';
export { loadConfig } from '@smithy/core/config';
