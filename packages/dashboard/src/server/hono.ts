// The build replaces this module with a bundle of what it exports.
export { createAdaptorServer } from '@hono/node-server';
export { Hono } from 'hono/tiny';
