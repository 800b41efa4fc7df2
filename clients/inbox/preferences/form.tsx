import type { PreferenceChange } from '../../../lambdas/contract/preferences.ts';
import type { InboxClientState } from '../state.ts';
import type { InboxWording } from '../words.ts';
import { QuietHours, type ZonedHours } from './quiet-hours.tsx';
import { Switch } from './switch.tsx';
import { preferenceWords } from './words.ts';

interface PreferencesFormProps {
  state: InboxClientState;
  t: InboxWording;
  shown<T>(name: string, stored: T): T;
  save(name: string, value: unknown, change: PreferenceChange): void;
}

export function PreferencesForm({ state, t, shown, save }: PreferencesFormProps) {
  const { preferences: chosen, categories, timezone = 'UTC' } = state;
  if (!chosen || !categories) return null;
  const words = preferenceWords(t.locale, t.labels);

  const channels = [...new Set(categories.flatMap((each) => each.channels))];
  const isOn = (channel: (typeof channels)[number]) => shown(channel, chosen.channels[channel] !== false);
  const hours = shown<ZonedHours | null | undefined>('hours', chosen.quietHours && { timezone, ...chosen.quietHours });

  return (
    <>
      <fieldset>
        <legend>{words.channels}</legend>
        {channels.map((channel) => (
          <Switch
            key={channel}
            label={words[channel]}
            on={isOn(channel)}
            // Not `true`, which would also opt the user in wherever a channel is off by default.
            onChange={(on) => save(channel, on, { channels: { [channel]: on && null } })}
          />
        ))}
      </fieldset>
      {categories.map(({ id, channels: offered, optIn, critical }) => (
        <fieldset key={id}>
          <legend>{t.category(id)}</legend>
          <div class="actions row">
            {offered.map((channel) => {
              const name = `${id}/${channel}`;
              const stored = chosen.categories[id]?.[channel] ?? chosen.channels[channel] ?? !optIn.includes(channel);
              const on = isOn(channel) && shown(name, stored);
              return (
                <label key={channel} class="button row">
                  <input
                    type="checkbox"
                    checked={on}
                    disabled={!isOn(channel)}
                    onChange={() => save(name, !on, { categories: { [id]: { [channel]: !on } } })}
                  />
                  {words[channel]}
                </label>
              );
            })}
          </div>
          {critical && <small class="row">{words.always}</small>}
        </fieldset>
      ))}
      <QuietHours hours={hours} words={words} onChange={(quietHours) => save('hours', quietHours, { quietHours })} />
    </>
  );
}
