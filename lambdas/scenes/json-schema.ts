// Loaded only for a scene that has a schema.
import { Ajv, type ErrorObject, type FuncKeywordDefinition } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { Problem } from '../platform/problem.ts';
import { withWatchdog } from './liquid/limits.ts';
import { isMultiple } from './liquid/numbers.ts';
import { TIME_LIMIT_MS } from './rendering.ts';

/** Ajv keeps every fault that it finds and has no limit of its own, so one is added where its code counts them. */
const withFaultLimit = (code: string) =>
  code.replace(/errors\+\+;|errors = vErrors\.length;/g, '$&if(errors > 100000) throw Error(`has too many faults`);');

const OPTIONS = {
  strict: false,
  allErrors: true,
  ownProperties: true,
  logger: false,
  code: { process: withFaultLimit },
} as const;
/** Ajv's own divides doubles, and finds that 1234567.89 is no multiple of 0.01. */
const MULTIPLE_OF: FuncKeywordDefinition = {
  keyword: 'multipleOf',
  type: 'number',
  schemaType: 'number',
  errors: false,
  validate: (step: number, value: number) => isMultiple(value, step),
  error: { message: ({ schema }) => `must be multiple of ${schema}` },
};
/** A list's cells are all text, and it may have columns that are not meant for the scene. */
const FOR_LIST_ROWS = { coerceTypes: true, removeAdditional: true };

function describe({ instancePath, params, message, keyword }: ErrorObject): string {
  const field = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  const steps = instancePath.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const path = `data${steps.join('.')}${field === undefined ? '' : `.${field}`}`.slice(0, 200);
  if (field !== undefined) return `${path}: ${params.missingProperty ? 'is required' : 'is not a known field'}`;
  return `${path}: ${keyword === 'enum' ? `must be one of ${JSON.stringify(params.allowedValues).slice(0, 200)}` : message}`;
}

/** Gives a function that checks data, as JSON. Checking the schema itself is slow, and is needed only to save it. */
export function compileSchema(written: object, { isNew = false, isListRow = false } = {}): (data: string) => void {
  const { $schema = '', $async, ...schema } = JSON.parse(JSON.stringify(written));
  const Validator = /draft-0\d/.test($schema) ? Ajv : Ajv2020;
  // One instance for each schema, or two tenants' `$id`s could meet.
  const ajv = new Validator({ ...OPTIONS, validateSchema: isNew, meta: isNew, ...(isListRow && FOR_LIST_ROWS) });
  formats.default(ajv.removeKeyword('multipleOf').addKeyword(MULTIPLE_OF));
  const timed = <T>(work: () => T, failure: (cause: string) => Problem): T => {
    try {
      return withWatchdog(TIME_LIMIT_MS, work);
    } catch (error) {
      throw failure(
        (error as Error).message
          .replace(/^schema is invalid: /, '')
          .replace(/\bdata\//g, '')
          .slice(0, 300),
      );
    }
  };
  const validate = timed(
    () => ajv.compile(schema),
    (cause) => new Problem('invalid', 'invalid_schema', `schema: ${cause}`),
  );
  const refusal = (detail: string) => new Problem('refused', 'invalid_data', detail);
  return (data) => {
    if (
      timed(
        () => validate(JSON.parse(data)),
        (cause) => refusal(`data: ${cause}`),
      )
    )
      return;
    throw refusal([...new Set(validate.errors?.slice(0, 20).map(describe))].slice(0, 5).join('; '));
  };
}
