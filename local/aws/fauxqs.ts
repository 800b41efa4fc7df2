import { createRequire, findPackageJSON } from 'node:module';

const require = createRequire(findPackageJSON('fauxqs', import.meta.url) ?? import.meta.url);

/** Loads one of fauxqs's own modules. Its entry point offers storage on disk only with a server on all interfaces. */
export const fauxqs = (path: string) => require(`./dist/${path}.js`);
