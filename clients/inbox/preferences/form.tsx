import { useState } from 'preact/hooks';
import {
  type CategorySwitches,
  changeOf,
  type ShownSwitch,
  switchesOf,
  valueFor,
} from '../../../lambdas/contract/choices.ts';
import type { PreferenceChange } from '../../../lambdas/contract/preferences.ts';
import type { InboxClientState } from '../state.ts';
import type { InboxWording } from '../words.ts';
import { QuietHours, type ZonedHours } from './quiet-hours.tsx';
import { Switch } from './switch.tsx';
import { type PreferenceWords, preferenceWords } from './words.ts';

interface PreferencesFormProps {
  state: InboxClientState;
  t: InboxWording;
  /** What the control of this name is being changed to, or else `stored`. */
  shown<T>(name: string, stored: T): T;
  save(name: string, value: unknown, change: PreferenceChange): void;
}

type FormTools = Omit<PreferencesFormProps, 'state'> & { words: PreferenceWords };

function controlOf(each: ShownSwitch, { shown, save }: FormTools) {
  const name = `${each.scope}/${each.channel}/${each.id}`;
  return {
    on: shown(name, each.on),
    onChange: (on: boolean) => save(name, on, changeOf([[each, valueFor(each, on)]])),
  };
}

const Checkboxes = ({ switches, tools }: { switches: ShownSwitch[]; tools: FormTools }) => (
  <div class="actions row">
    {switches.map((each) => {
      const { on, onChange } = controlOf(each, tools);
      return (
        <label key={each.channel} class="button row">
          <input type="checkbox" checked={on} disabled={each.locked} onChange={() => onChange(!on)} />
          {tools.words[each.channel]}
        </label>
      );
    })}
  </div>
);

function CategoryFields({ category, switches, scenes, resubscribe, tools }: CategorySwitches & { tools: FormTools }) {
  const { t, words, save } = tools;
  // A scene that is off is not left folded away.
  const [open] = useState(scenes.some((each) => each.switches.some(({ on, locked }) => !on && !locked)));
  return (
    <fieldset>
      <legend>{t.category(category.id)}</legend>
      <Checkboxes switches={switches} tools={tools} />
      {category.critical && <small class="row">{words.always}</small>}
      {resubscribe && (
        <div class="actions row">
          <small class="grow">{words.unsubscribed}</small>
          <button type="button" class="button" onClick={() => save('resubscribe', true, resubscribe)}>
            {words.resubscribe}
          </button>
        </div>
      )}
      {scenes[0] && (
        <details open={open}>
          <summary>{words.scenes}</summary>
          {scenes.map((each) => (
            <fieldset key={each.scene.id}>
              <legend>{t.nameOf(each.scene)}</legend>
              <Checkboxes switches={each.switches} tools={tools} />
            </fieldset>
          ))}
        </details>
      )}
    </fieldset>
  );
}

export function PreferencesForm({ state, ...props }: PreferencesFormProps) {
  const { preferences: chosen, timezone = 'UTC' } = state;
  if (!chosen || !state.categories) return null;
  const { t, shown, save } = props;
  const words = preferenceWords(t.locale, t.labels);
  const tools = { ...props, words };
  const { channels, categories } = switchesOf(chosen, state.categories);
  const hours = shown<ZonedHours | null | undefined>('hours', chosen.quietHours && { timezone, ...chosen.quietHours });

  return (
    <>
      <fieldset>
        <legend>{words.channels}</legend>
        {channels.map((each) => (
          <Switch key={each.channel} label={words[each.channel]} {...controlOf(each, tools)} />
        ))}
      </fieldset>
      {categories.map((each) => (
        <CategoryFields key={each.category.id} {...each} tools={tools} />
      ))}
      <QuietHours hours={hours} words={words} onChange={(quietHours) => save('hours', quietHours, { quietHours })} />
    </>
  );
}
