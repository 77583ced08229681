// The build replaces this module with a bundle of what it exports.
export { parseXML } from '@aws-sdk/xml-builder';
export { Sha256Node } from '@smithy/core/checksum';
export { SignatureV4 } from '@smithy/signature-v4';
