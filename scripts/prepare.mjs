// npm runs this both for an install from a git URL, which needs the build, and for one in a checkout, which does not.
import { realpathSync } from 'node:fs';

const inCheckout = realpathSync(process.env.npm_config_local_prefix ?? '.') === realpathSync('.');
if (!inCheckout) await import('./build.ts');
