// Compiled with the types of ./scenes, and never run. Without those types, every line here compiles.
import { type BelfryEvent, createBusClient, createClient, createOutbox, type Message } from 'belfry/client';

const client = createClient({ url: '', apiKey: '' });
const bus = createBusClient({ bus: '', tenant: '' });
const outbox = createOutbox({ table: '', tenant: '' });

interface Box {
  grams: number;
}
const boxes: Box[] = [{ grams: 1 }];
const order = { orderNo: 'A-1', total: 5, items: [{ name: 'Mug', count: 1 }], address: { city: 'York' } };
const paid = { ...order, merchant: { name: 'Acme', staff: ['u2'] } };
const all = { all: true } as const;

// From an example.
client.tasks.create({ scene: 'order:paid', audience: all, data: order });
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, total: '19.90', note: undefined } });
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, total: 1n, paidAt: new Date() } });
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, coupon: { code: 'X' } } });
// @ts-expect-error: no such scene
client.tasks.create({ scene: 'order:payed', audience: all, data: order });
// @ts-expect-error: no data
client.tasks.create({ scene: 'order:paid', audience: all });
// @ts-expect-error: not a number
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, total: 'five' } });
// @ts-expect-error: a misspelt optional field
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, notes: 'x' } });
// @ts-expect-error: an item lacks a field
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, items: [{ name: 'Mug' }] } });
// @ts-expect-error: a coupon needs its code
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, coupon: {} } });
// @ts-expect-error: the partial needs it
client.tasks.create({ scene: 'order:paid', audience: all, data: { ...order, address: undefined } });

// From a schema.
client.send({ scene: 'parcel:sent', to: 'u1', data: { carrier: 'post', boxes, arrivesAt: new Date() } });
client.send({ scene: 'parcel:sent', to: 'u1', data: { carrier: 'post', boxes: [{ grams: 1n, more: true }] } });
// @ts-expect-error: not in the enum
client.send({ scene: 'parcel:sent', to: 'u1', data: { carrier: 'pigeon', boxes } });
// @ts-expect-error: the schema allows no other field
client.send({ scene: 'parcel:sent', to: 'u1', data: { carrier: 'post', boxes, more: true } });
// @ts-expect-error: a box within a box
client.send({ scene: 'parcel:sent', to: 'u1', data: { carrier: 'post', boxes: [{ grams: 1, inner: {} }] } });

// From the templates alone.
client.send({ scene: 'welcome', to: 'u1', sendAt: new Date() }, { idempotencyKey: 'k' });
client.send({ scene: 'merchant:new-order', to: 'u2', data: { orderNo: 7, merchant: { name: 'Acme' } } });
// @ts-expect-error: no orderNo
client.send({ scene: 'merchant:new-order', to: 'u2', data: { merchant: { name: 'Acme' } } });

// An event needs the data of all the scenes that it starts.
client.send({ scene: 'order:paid', to: 'u1', data: paid });
client.send({ scene: 'warehouse:left', to: 'u1', data: { carrier: 'post', boxes } });
// @ts-expect-error: no merchant
client.send({ scene: 'order:paid', to: 'u1', data: order });
// @ts-expect-error: no recipients for the merchant's scene
client.send({ scene: 'order:paid', to: 'u1', data: { ...order, merchant: { name: 'Acme' } } });
// @ts-expect-error: a task takes only a scene
client.tasks.create({ scene: 'warehouse:left', audience: all, data: { carrier: 'post', boxes } });

// A list's columns may give the data.
client.tasks.create({ scene: 'order:paid', audience: { list: 'l1' } });
client.send({ scene: 'parcel:sent', to: { list: 'l1' }, data: { boxes } });
// @ts-expect-error: what is given must still fit
client.tasks.create({ scene: 'order:paid', audience: { list: 'l1' }, data: { orderNo: true } });

client.notifications.cancel({ scene: 'order:paid', bizId: 7 });
// @ts-expect-error: a cancel takes only a scene
client.notifications.cancel({ scene: 'warehouse:left', bizId: 7 });

const events: BelfryEvent[] = [
  { scene: 'order:paid', to: 'u1', data: paid },
  { scene: 'welcome', to: 'u1', lane: 'marketing', tenant: 'other' },
];
bus.send(events);
outbox.item({ scene: 'order:paid', to: 'u1', data: paid });
// @ts-expect-error: no such scene
bus.send({ scene: 'welcom', to: 'u1' });
// @ts-expect-error: another scene's data
bus.send([{ scene: 'parcel:sent', to: 'u1', data: paid }]);
// @ts-expect-error: no data
outbox.item({ scene: 'order:paid', to: 'u1' });
// @ts-expect-error: no such scene
outbox.marshalledItem({ scene: 'welcom', to: 'u1' });
// @ts-expect-error: no such scene
export const message: Message = { scene: 'welcom', to: 'u1' };
