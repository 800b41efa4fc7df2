import * as fc from 'fast-check';
import { composer } from '../../lambdas/channels/compose.ts';

const settingsOf = (tenant?) => ({ tenant: { id: 'shop', name: 'Tea Shop', ...tenant }, shared: {} });
/** Data can be given as JSON, to say how its numbers are written. */
const asJson = (data) => (typeof data === 'string' ? data : JSON.stringify(data));

export const compose = (scene, data, channel, user = {}, tenant = {}) =>
  composer({ settings: settingsOf(tenant), scene }, asJson(data))(channel, { id: 'u1', ...user });

/** One message's SMS for each of several recipients. */
export async function textsFor(body, data, users, more = {}, tenant = {}) {
  const render = composer(
    { settings: settingsOf(tenant), scene: { templates: { sms: { body } }, ...more } },
    asJson(data),
  );
  const texts = [];
  for (const user of users) texts.push((await render('sms', { id: 'u1', ...user })).body);
  return texts;
}

export const text = async (body, data = {}, user = {}) => (await textsFor(body, data, [user]))[0];
export const email = (template, data = {}) => compose({ templates: { email: template } }, data, 'email');
export const html = async (source, data = {}) => (await email({ html: source }, data)).html;
export const inLayout = (template, data = {}, layout = '{{ content }}') =>
  compose(
    { templates: { email: { ...template, layout: 'own' } }, parts: { 'layout/own': { html: layout } } },
    data,
    'email',
  );
export const inbox = (template, data = {}) => compose({ templates: { in_app: template } }, data, 'in_app');

export const unescaped = (value) =>
  value.replace(/&(lt|gt|quot|#39|amp);/g, (_, name) => ({ lt: '<', gt: '>', quot: '"', '#39': "'", amp: '&' })[name]);

const SYNTAX = [...`<>&"'{}%$\\*_[]()#!|~\`/?.:=-+ `, '](', '1. ', '&amp;', 'qzv0vzq', '..', '-->', '</style>'];
export const AWKWARD_TEXT = fc.string({
  unit: fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...SYNTAX) }, fc.string({ unit: 'grapheme', maxLength: 2 })),
});
