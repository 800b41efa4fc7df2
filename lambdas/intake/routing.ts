import type { Audience } from '../contract/audiences.ts';
import { tenantId } from '../contract/fields.ts';
import { type Message, To } from '../contract/messages.ts';
import { findSettings, type Settings, type Tenant } from '../directory/tenants.ts';
import { check, invalid, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { catalogOf, currentScene, type SceneEntry, sceneToSend, unknownScene } from '../scenes/catalog.ts';
import { valueAt } from '../scenes/data-path.ts';
import type { Send } from './prepare.ts';

/** A call or an event, once its tenant is known. */
export interface SendRequest {
  settings: Settings;
  /** The scene's code, or the event that scenes name as their trigger. */
  event: string;
  message: Message;
  /** Names the notification when the message has no business key. */
  fallbackKey: string;
  /** Who sent it, for the record of a task that it starts. */
  actor: string;
  /** Whether the same credential is good for another tenant. */
  mayActFor(tenant: Tenant): boolean;
}

/** One scene of a request, with the tenant and the users that it goes to. */
export interface RoutedSend extends Send {
  users: string[];
  /** In place of `users`; a task then finds them. */
  audience?: Audience;
}

export async function scenesStartedBy(main: Table, { settings, event }: SendRequest): Promise<SceneEntry[]> {
  const started = (await catalogOf(main, settings)).filter((entry) => entry.code === event || entry.event === event);
  if (!started.length) throw unknownScene(event);
  return started.sort((a, b) => Number(b.code === event) - Number(a.code === event));
}

export async function routeScene(main: Table, request: SendRequest, entry: SceneEntry): Promise<RoutedSend> {
  const { message, fallbackKey } = request;
  let { settings } = request;
  let scene = await sceneToSend(main, settings, entry);
  const { trigger = {} } = scene;
  // Called by its own code, a scene goes to whom the caller names.
  const named = entry.code === request.event && message.to !== undefined;

  if (trigger.tenant && !named) {
    const id = check(tenantId, valueAt(message.data, trigger.tenant), 'data', trigger.tenant);
    const other = id === settings.tenant.id ? settings : await findSettings(main, id);
    if (!other || (other !== settings && !request.mayActFor(other.tenant))) {
      throw new Problem('forbidden', 'wrong_tenant', `data.${trigger.tenant}: this sender may not send as ${id}`);
    }
    settings = other;
    scene = await currentScene(main, settings, scene.code);
  }
  const to = trigger.to && !named ? check(To, valueAt(message.data, trigger.to), 'data', trigger.to) : message.to;
  if (to === undefined) throw invalid('to: is required');
  return {
    settings,
    scene,
    message,
    key: message.dedupeKey ?? message.bizId ?? fallbackKey,
    ...(typeof to === 'string' || Array.isArray(to)
      ? { users: [...new Set([to].flat())] }
      : { users: [], audience: to }),
  };
}
