/** `.ci/run` tries more seeds and longer random runs than `npm test` does. */
export const THOROUGH = process.env.CI === 'true';
