import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { shown } from './report.ts';
import { order, percentile, range, timed, userId } from './rig.ts';

const WARM_UP = 40;
const IDLE_ORDERS = 200;

/** Times orders from the bus to their user's socket, first with nothing else going on. */
export async function watchOrders(put, shop) {
  const alerts = new EventEmitter();
  // A campaign rings this socket too. Only an order is urgent.
  (await shop.socket(userId(0))).on(
    'message',
    (frame) => JSON.parse(frame).alert === 'persistent' && alerts.emit('order'),
  );
  let times = [];
  async function send() {
    const signal = AbortSignal.timeout(60_000);
    const event = [shop.id, 'order', { ...order(userId(0)), priority: 'urgent' }];
    times.push(await timed(() => Promise.all([once(alerts, 'order', { signal }), put([event])])));
    // At random, so that orders do not fall into step with work that comes each second.
    await sleep(100 + 200 * Math.random());
  }
  for (const _ of range(WARM_UP + IDLE_ORDERS)) await send();
  const idle = percentile(times.slice(WARM_UP), 95);

  return {
    send,
    restart() {
      times = [];
    },
    /** How the orders since the last restart fared. */
    line(during: string) {
      const busy = percentile(times, 95);
      return {
        measure: `Order to socket, p95, ${during}, to idle`,
        value: busy / idle,
        unit: '×',
        note: `${shown(busy, 'ms')} over ${times.length} orders, against ${shown(idle, 'ms')}`,
      };
    },
  };
}
