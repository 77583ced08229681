import { expect, test } from 'vitest';
import { addressOf, locate } from '#s3/address.js';

test.each([
  [
    's3://data/a b+c/é(1).csv',
    'eu-west-1',
    undefined,
    'https://data.s3.eu-west-1.amazonaws.com/a%20b%2Bc/%C3%A9%281%29.csv',
  ],
  ['s3://data', 'us-east-1', undefined, 'https://data.s3.us-east-1.amazonaws.com/'],
  ['s3://my.data/a//../b', 'us-east-1', undefined, 'https://s3.us-east-1.amazonaws.com/my.data/a//../b'],
  ['s3://data/x', 'cn-north-1', undefined, 'https://data.s3.cn-north-1.amazonaws.com.cn/x'],
  ['s3://data/100%', 'auto', 'http://127.0.0.1:9000/', 'http://127.0.0.1:9000/data/100%25'],
  ['s3://data/', 'auto', 'https://store.example/s3', 'https://store.example/s3/data'],
])('%s in %s at %s is %s', (given, region, endpoint, url) => {
  const { server, path } = locate(addressOf(given), region, endpoint);
  expect(server.origin + path).toBe(url);
});

test.each(['s3://', 's3:///key', 's3://a*/key', 's3://host@bucket/key'])('%s is refused', (path) => {
  expect(() => addressOf(path)).toThrow('names no bucket; write s3://bucket/key');
});
