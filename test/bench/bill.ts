import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { readTemplate } from '../../local/template.ts';
import { idleBill } from '../support/idle-bill.ts';
import { heat, shown } from './report.ts';
import { order, range, userId, withRig } from './rig.ts';

const USERS = 3000;
const WAVE = 250;

const breakdown = ({ byService, usage }, count) =>
  [
    ...Object.entries(byService)
      .map(([service, cost]) => [service, (cost / count) * 1e6])
      .filter(([, cost]) => cost >= 0.005)
      .map(([service, cost]) => `${service} ${shown(cost, '$')}`),
    `${shown(usage.dynamodb.writeUnits / count)} write and ${shown(usage.dynamodb.readUnits / count)} read units each`,
  ].join(', ');

/** The standard workload: a steady load from the bus with full batches, and one user in ten online. */
export const bill = () =>
  withRig({ latency: true, maxInstances: 2 }, async ({ tenant, put, measure, idle, runtime }) => {
    const shop = await tenant('shop', USERS, { accounts: true });
    await pMap(range(USERS / 10), (n) => shop.socket(userId(n * 10)), { concurrency: 8 });

    async function steady(scene) {
      for (let start = 0; start < USERS; start += WAVE) {
        await put(range(WAVE).map((n) => [shop.id, scene, order(userId(start + n))]));
        await idle();
      }
    }
    // Slower than any cache that a notification uses, except those of scenes and secrets.
    const TRICKLE = 10;
    async function trickle(scene) {
      for (const n of range(TRICKLE)) {
        await sleep(2100);
        await put([[shop.id, scene, order(userId(n))]]);
        await idle();
      }
    }

    const lines = [];
    for (const [scene, name, target] of [
      ['order', 'in-app', 5],
      ['mail', 'in-app and email', 10],
    ]) {
      await steady(scene);
      const sentBefore = runtime.standIns.sent.length;
      const full = await measure(() => steady(scene));
      const sent = runtime.standIns.sent.length - sentBefore;
      if (full.usage.webSocket.messages < USERS / 10 || sent !== (scene === 'mail' ? USERS : 0))
        throw new Error('Some did not arrive');
      const slow = await measure(() => trickle(scene));
      const perMillion = ({ dollars }, count) => (dollars / count) * 1e6;
      const requests = ({ usage }, count) => usage.dynamodb.requests / count;
      const inApp = scene === 'order';
      lines.push(
        {
          measure: `DynamoDB requests each, ${name}`,
          value: requests(full, USERS),
          target: inApp ? 4 : undefined,
          note: heat(full, USERS),
        },
        { measure: 'The same at a trickle', value: requests(slow, TRICKLE), target: inApp ? 4 : undefined },
        {
          measure: `Bill per million, ${name}`,
          value: perMillion(full, USERS),
          unit: '$',
          target,
          note: breakdown(full, USERS),
        },
        {
          measure: 'The same at a trickle',
          value: perMillion(slow, TRICKLE),
          unit: '$',
          note: breakdown(slow, TRICKLE),
        },
      );
    }
    const resources = Object.values(readTemplate(runtime.stack.assembly).Resources);
    const idleMonth = Object.entries(
      idleBill((type) => resources.filter(({ Type }) => Type === `AWS::${type}`).map(({ Properties }) => Properties)),
    );
    const note = idleMonth.map(([item, cost]) => `${item} ${shown(cost, '$')}`).join(', ');
    return [
      ...lines,
      {
        measure: 'Bill for an idle month',
        value: idleMonth.reduce((sum, [, cost]) => sum + cost, 0),
        unit: '$',
        target: 10,
        note,
      },
    ];
  });
