import { MAX_EVENT_BYTES } from '../contract/bus.ts';
import { tenantId } from '../contract/fields.ts';
import { EventDetail } from '../contract/messages.ts';
import { ALL_TENANTS, type Lane } from '../contract/vocabulary.ts';
import { findSettings, type Settings, type Tenant } from '../directory/tenants.ts';
import type { BusEvent } from '../platform/jobs.ts';
import { parseJson } from '../platform/json.ts';
import { check, orProblem, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { unknownScene } from '../scenes/catalog.ts';
import type { Accepting } from './accept.ts';
import { storeRefusal } from './refusals.ts';
import { acceptWhatCanGo } from './requests.ts';
import { type SendRequest, scenesStartedBy } from './routing.ts';

/** What to accept here: the scenes of some lanes, passing the rest on, or just the scenes that were passed on. */
type Choice = { lanes: readonly Lane[] } | { scenes: string[] };

/** Takes one event from the bus. It ends accepted, passed on or stored as refused. */
export async function takeEvent(services: Accepting, text: string, choice: Choice): Promise<void> {
  const { owner, problems } = await runEvent(services, text, choice);
  if (problems.length) await storeRefusal(services, owner, text, problems);
}

/** `owner` may see the problems: the tenant, or only the operator while the event's tenant is in doubt. */
export async function runEvent(
  services: Accepting,
  text: string,
  choice: Choice,
): Promise<{ owner: string; problems: Problem[] }> {
  let owner: string = ALL_TENANTS;
  const result = await orProblem(async () => {
    const event = parseJson(text) as BusEvent;
    const settings = await tenantOfEvent(services.main, event);
    owner = settings.tenant.id;
    if (Buffer.byteLength(text) > MAX_EVENT_BYTES) {
      throw new Problem('too_large', 'too_large', `An event must fit in ${MAX_EVENT_BYTES} bytes.`);
    }
    const message = check(EventDetail, event.detail);
    const mayActFor = (tenant: Tenant) => tenant.sources.includes(event.source);
    const request: SendRequest = {
      settings,
      event: event['detail-type'],
      message,
      fallbackKey: event.id,
      actor: `event:${event.source}`,
      mayActFor,
    };

    const scenes = await scenesStartedBy(services.main, request);
    if ('scenes' in choice) {
      const named = scenes.filter(({ code }) => choice.scenes.includes(code));
      if (!named.length) throw unknownScene(choice.scenes.join(', '));
      return acceptWhatCanGo(services, request, named);
    }
    const { true: here = [], false: elsewhere = [] } = Object.groupBy(
      scenes,
      ({ lane }) => `${choice.lanes.includes(lane)}`,
    );
    await services.queues.send(
      [...Map.groupBy(elsewhere, ({ lane }) => lane)].map(([lane, list]) => ({
        queue: `${lane}-work`,
        job: { job: 'event', event: text, scenes: list.map(({ code }) => code) },
        group: owner,
      })),
    );
    return acceptWhatCanGo(services, request, here);
  });
  return { owner, problems: [result].flat() };
}

/** IAM vouches for an event's source, and the operator says which tenants a source may send as. */
async function tenantOfEvent(main: Table, { source, detail }: BusEvent): Promise<Settings> {
  const id = check(tenantId, (detail as { tenant?: unknown } | null)?.tenant, 'tenant');
  const settings = await findSettings(main, id);
  if (!settings) throw new Problem('refused', 'unknown_tenant', `tenant: there is no tenant ${id}`);
  if (settings.tenant.sources.includes(source)) return settings;
  throw new Problem(
    'forbidden',
    'wrong_source',
    `Source: ${JSON.stringify(source)} is not assigned to the tenant ${id}`,
  );
}
