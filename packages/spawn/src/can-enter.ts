import { existsSync } from 'node:fs';

/** Another host may lack the driver's directory, or close it to this user, as an image does with `/root`. */
export function canEnter(directory: string): boolean {
  // Looking up the dot needs the permission to search.
  return existsSync(`${directory}/.`);
}
