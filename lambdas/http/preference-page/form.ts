import { html } from 'hono/html';
import { type CategorySwitches, nameFromId, type ShownSwitch, switchesOf } from '../../contract/choices.ts';
import type { Category, Named } from '../../contract/inbox.ts';
import type { PreferenceChange, Preferences } from '../../contract/preferences.ts';
import type { PageHtml } from './layout.ts';
import { type FormHours, fieldName, shownField } from './submission.ts';
import type { PageWords } from './words.ts';

/** What the page says of the last press. */
export interface PageOutcome {
  message?: string;
  undo?: PreferenceChange;
  refusedHours?: FormHours;
}

interface FormContents extends PageOutcome {
  action: string;
  words: PageWords;
  chosen: Preferences;
  categories: Category[];
  /** For quiet hours that name no zone. */
  timezone: string;
}

export const displayName = (named: Named, words: PageWords) =>
  named.name ?? (named.id === 'general' ? words.general : nameFromId(named));

const flag = (name: string, isSet: unknown) => (isSet ? name : '');

/** It belongs to a form of its own, so that Enter in a field presses Save and not this. */
const changeButton = (name: 'change' | 'undo', change: PreferenceChange, label: string) =>
  html`<button form="whole" name="${name}" value="${JSON.stringify(change)}">${label}</button>`;

const checkboxes = (switches: ShownSwitch[], words: PageWords) =>
  html`<div class="row">${switches.map(
    (each) =>
      html`<label><input type="checkbox" name="${fieldName(each)}" ${flag('checked', each.on)} ${flag('disabled', each.locked)}>${words[each.channel]}</label>`,
  )}</div>`;

const group = (legend: string, ...contents: unknown[]) =>
  html`<fieldset><legend>${legend}</legend>${contents}</fieldset>`;

const categoryGroup = ({ category, switches, scenes, resubscribe }: CategorySwitches, words: PageWords) =>
  group(
    displayName(category, words),
    checkboxes(switches, words),
    category.critical && html`<small class="row">${words.always}</small>`,
    resubscribe &&
      html`<p class="row"><small>${words.unsubscribed}</small>${changeButton('change', resubscribe, words.resubscribe)}</p>`,
    scenes.length > 0 &&
      html`<details open><summary>${words.scenes}</summary>${scenes.map((each) =>
        group(displayName(each.scene, words), checkboxes(each.switches, words)),
      )}</details>`,
  );

function hoursGroup({ words, timezone, refusedHours }: FormContents, stored?: FormHours) {
  const hours = refusedHours ?? stored ?? { from: '22:00', to: '08:00', timezone };
  const time = (name: 'from' | 'to') =>
    html`<label>${words[name]}<input type="time" name="${name}" value="${hours[name]}"></label>`;
  const zones = [...new Set([hours.timezone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].sort();
  const options = zones.map(
    (zone) => html`<option value="${zone}" ${flag('selected', zone === hours.timezone)}>${zone.replaceAll('_', ' ')}`,
  );
  return group(
    words.quietHours,
    html`<div class="row"><label><input type="checkbox" name="quiet" ${flag('checked', refusedHours ?? stored)}>${words.quietNote}</label></div>`,
    html`<div class="row hours">${time('from')}${time('to')}<select name="timezone" aria-label="${words.timezone}">${options}</select></div>`,
  );
}

export function preferenceForm(contents: FormContents): PageHtml {
  const { action, words, chosen, timezone, message, undo, refusedHours } = contents;
  const { channels, categories } = switchesOf(chosen, contents.categories);
  const all = [
    ...channels,
    ...categories.flatMap((each) => [each, ...each.scenes].flatMap(({ switches }) => switches)),
  ];
  const hours = chosen.quietHours && { timezone, ...chosen.quietHours };
  return html`<h1>${words.title}</h1>
${message && html`<p class="outcome row" role="status">${message}${undo && changeButton('undo', undo, words.undo)}</p>`}
${refusedHours && html`<p role="alert">${words.badHours}</p>`}
<form id="whole" method="post" action="${action}"></form>
<form method="post" action="${action}" autocomplete="off">
<input type="hidden" name="shown" value="${shownField(all, hours)}">
${group(words.channels, checkboxes(channels, words))}
${categories.map((each) => categoryGroup(each, words))}
${hoursGroup(contents, hours)}
<button class="primary">${words.save}</button>
</form>`;
}
