import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { type Reply, splitUrl, type WireRequest } from '../../local/wire.ts';

/** The document lets clients ignore fields that come later. Belfry itself must send none that it does not declare. */
const closed = (document) =>
  JSON.parse(JSON.stringify(document), (_, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );

const pointer = (...steps: string[]) =>
  steps.map((step) => `/${encodeURIComponent(step.replaceAll('/', '~1'))}`).join('');

/** Gives a function that says how an answer departs from the OpenAPI document, if it does. */
export function conformanceTo(document) {
  const ajv = addFormats(new Ajv2020({ strict: false })).addSchema(closed(document), 'api');
  const templates = Object.keys(document.paths)
    .sort((a, b) => a.split('{').length - b.split('{').length)
    .map((path) => ({ path, pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`) }));

  function fault(at: string, declared, { headers = {}, body = '' }: Reply) {
    if (!declared) return 'that status is not declared';
    if (!declared.content) return body.length ? 'no body is declared (see `response` and `produces`)' : undefined;
    const type = String(headers['content-type']).replace(/;.*/, '');
    const media = [type, '*/*'].find((each) => declared.content[each]);
    if (!media) return body.length ? `${type} is not declared (see \`produces\`)` : 'it has no body';
    if (!media.endsWith('json') || !declared.content[media].schema) return undefined;
    const validate = ajv.getSchema(`api#${at}${pointer('content', media, 'schema')}`);
    if (validate(JSON.parse(String(body)))) return undefined;
    return validate.errors.map((e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`).join('; ');
  }

  return ({ method, url }: Pick<WireRequest, 'method' | 'url'>, reply: Reply): string | undefined => {
    const [verb, asked, status] = [method.toLowerCase(), splitUrl(url).path, String(reply.status)];
    const { path } = templates.find(({ path, pattern }) => document.paths[path][verb] && pattern.test(asked)) ?? {};
    // Files, preflights and answers to HEAD are not part of the API.
    if (!path && (!asked.startsWith('/v1/') || ['HEAD', 'OPTIONS'].includes(method))) return undefined;
    const refusal = document.paths[path]?.[verb].responses.default.$ref.split('/').at(-1) ?? 'Refusal';
    const found =
      reply.status >= 400
        ? fault(`/components/responses/${refusal}`, document.components.responses[refusal], reply)
        : fault(
            pointer('paths', path ?? '', verb, 'responses', status),
            document.paths[path]?.[verb].responses[status],
            reply,
          );
    return found && `${method} ${path ?? asked} answered ${status}, but by the OpenAPI document ${found}`;
  };
}
