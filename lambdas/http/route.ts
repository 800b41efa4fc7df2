import * as z from 'zod';
import type { Scope } from '../contract/tenants.ts';
import type { AuditDetails } from '../directory/audit.ts';
import type { Settings } from '../directory/tenants.ts';
import type { Session } from '../directory/tokens.ts';
import type { Services } from '../platform/services.ts';

/** Who may call: an API key with a scope, the operator alone, a user's token, or anyone. */
export type Access = Scope | 'operator' | 'user' | 'open';

/** A server acting for one tenant. */
export interface Server extends Settings {
  operator: boolean;
  /** `operator`, or the id of the API key. */
  actor: string;
}

export type Caller<A extends Access> = A extends Scope ? Server : A extends 'user' ? Session : undefined;

type Schema = z.ZodType | undefined;
type Parsed<S extends Schema> = S extends z.ZodType ? z.output<S> : undefined;

export interface Route<
  S = Services,
  A extends Access = Access,
  P extends Schema = Schema,
  Q extends Schema = Schema,
  B extends Schema = Schema,
  R extends Schema = Schema,
> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With parameters as `{id}`. */
  path: string;
  summary: string;
  access: A;
  /** The operator may call it for `*`, which stands for all tenants. */
  shared?: true;
  /** Leaves an audit entry, as every change with an administrator's or the operator's rights does anyway. */
  audited?: true;
  /** It can do some of its work and still be refused, so a refusal keeps its audit entry. */
  refusesInPart?: true;
  /** Its answer has a `version`, which is also its ETag. A change honours If-Match and If-None-Match. */
  versioned?: true;
  params?: P;
  query?: Q;
  /** Without one, the handler may read the request's body itself. */
  body?: B;
  /** What a body should be, where `body` lets through faults that the handler reports itself. */
  documentedBody?: z.ZodType;
  /** The media types of a body that the handler reads itself. */
  accepts?: string[];
  /** The media types of a `Response` that the handler makes itself. */
  produces?: string[];
  /** @default 1 MiB */
  maxBytes?: number;
  /** @default 200, or 204 with no `response` */
  status?: 201 | 202;
  response?: R;
  handle(
    services: S,
    call: {
      caller: Caller<A>;
      params: Parsed<P>;
      query: Parsed<Q>;
      body: Parsed<B>;
      idempotencyKey?: string;
      request: Request;
      /** Adds to the call's audit entry, ahead of a change that the entry must name even after a crash. */
      audit?(details: AuditDetails): Promise<void>;
    },
  ): Promise<(R extends z.ZodType ? z.input<R> : unknown) | Response>;
}

// biome-ignore lint/suspicious/noExplicitAny: a table holds routes of every shape
export type AnyRoute<S = Services> = Route<S, any, any, any, any, any>;

/** Gives a function that declares routes whose handlers use the services `K`. */
export const routesUsing =
  <K extends keyof Services>() =>
  <
    A extends Access,
    P extends Schema = undefined,
    Q extends Schema = undefined,
    B extends Schema = undefined,
    R extends Schema = undefined,
  >(
    route: Route<Pick<Services, K>, A, P, Q, B, R>,
  ): AnyRoute<Pick<Services, K>> =>
    route;

/** An id of any form is let through, so that one that names nothing gets a 404. */
export const byId = z.object({ id: z.string().max(128) });
