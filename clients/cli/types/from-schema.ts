// The package carries this file's library in a bundle of its own, which only `belfry types` loads.
import { compile } from 'json-schema-to-typescript';

const SIMPLE = new Map([
  ['integer', 'number | bigint'],
  ['number', 'number | bigint'],
  ['null', 'null'],
]);

function prepared(keyword: string, value: unknown): unknown {
  // The library copies its own keywords, such as `tsType`, into the file as code. A property's schema is neither of these.
  if (/^ts[A-Z]/.test(keyword) && (typeof value === 'string' || Array.isArray(value))) return undefined;
  const { type, ...rest } = Object(value);
  const types = [type].flat().map((each) => SIMPLE.get(each));
  const isNarrowed = ['enum', 'const', 'nullable', '$ref', 'allOf', 'anyOf', 'oneOf'].some((each) => each in rest);
  return types.every(Boolean) && !isNarrowed ? { type, ...rest, tsType: types.join(' | ') } : value;
}

/** Gives declarations, of which `Data` is the schema's own type. */
export async function typesFromSchema(schema: object): Promise<string> {
  const declarations = await compile({ ...JSON.parse(JSON.stringify(schema), prepared), title: 'Data' }, 'Data', {
    bannerComment: '',
    // A schema reads no file and calls no host.
    $refOptions: { resolve: { external: false, file: false, http: false } },
    formatTypes: { 'date-time': 'string | globalThis.Date' },
    // No array variable fits a tuple, and no interface fits an index signature of `unknown`.
    ignoreMinAndMaxItems: true,
    unknownAny: false,
    readonly: true,
    undefinedOptionalProperties: true,
  });
  return declarations.trim();
}
