import type { Settings } from '../options.js';

export const heartbeatTimeoutOf = (settings: Settings): number => settings.heartbeatTimeoutMs ?? 10_000;

export function beatIntervalOf(settings: Settings): number {
  return Math.min(1000, heartbeatTimeoutOf(settings) / 5);
}

export function tickIntervalOf(settings: Settings): number {
  return Math.min(100, beatIntervalOf(settings));
}
