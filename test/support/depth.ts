/** `.ci/run` tries more seeds, longer random runs and more browsers than `npm test` does. */
export const THOROUGH = process.env.CI === 'true';
