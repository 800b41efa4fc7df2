import { type BusOptions, createBusClient } from 'belfry/client';
import { BUYERS, ORDER_SERVICE, SALES_TOPIC } from './names.ts';

export interface Order {
  id: string;
  buyer: string;
  merchant: string;
  total: string;
  placedAt: Date;
}

const REMIND_AFTER_MS = 30 * 60_000;

/** What the order service tells Belfry. */
export function orderEvents(connection: Pick<BusOptions, 'bus' | 'eventBridge'>) {
  const bus = createBusClient({ ...connection, tenant: BUYERS, source: ORDER_SERVICE });

  function placed({ id, buyer, total, placedAt }: Order) {
    const sendAt = new Date(placedAt.getTime() + REMIND_AFTER_MS);
    return bus.send({ scene: 'order:unpaid', to: buyer, bizId: id, sendAt, data: { orderNo: id, total } });
  }

  function paid({ id, buyer, merchant, total }: Order) {
    const data = { orderNo: id, total, merchant, staff: { topic: SALES_TOPIC } };
    return bus.send({ scene: 'order:paid', to: buyer, bizId: id, data });
  }

  return { placed, paid };
}
