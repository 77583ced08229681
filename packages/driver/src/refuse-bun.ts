// An entry point imports this first: Bun would crash on the imports that follow, before any function could refuse.
import { refuseOtherSystems } from './systems.js';

if (process.versions.bun) refuseOtherSystems();
