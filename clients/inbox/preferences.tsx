import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PreferenceChange } from '../../lambdas/contract/preferences.ts';
import { useInbox } from './context.ts';
import { Placeholder } from './controls.tsx';
import { useResettingState } from './hooks.ts';

const NIGHT = { from: '22:00', to: '08:00' };

/** Holds the values that are on their way to the server, by the name of their control, so that they show at once. */
export function useUnsavedPreferences() {
  const { inbox, state, attempt } = useInbox();
  const [values, setValues] = useResettingState(new Map<string, unknown>(), [state.user]);
  return {
    shown: <T,>(name: string, stored: T) => (values.has(name) ? (values.get(name) as T) : stored),
    async save(name: string, value: unknown, change: PreferenceChange) {
      setValues((all) => new Map(all).set(name, value));
      await attempt(inbox.changePreferences(change));
      // A later value of the same control stays until its own answer.
      setValues((all) => new Map([...all].filter(([other, latest]) => other !== name || latest !== value)));
    },
  };
}

const Switch = ({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): void }) => (
  <label class="row">
    <span class="grow">{label}</span>
    <input type="checkbox" role="switch" aria-checked={on} checked={on} onChange={() => onChange(!on)} />
  </label>
);

function TimeField({ label, time, onChange }: { label: string; time: string; onChange(time: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  // Not through `value`, with which any render would overwrite a half-typed time.
  useLayoutEffect(() => {
    if (input.current && input.current.value !== time) input.current.value = time;
  }, [time]);
  return (
    <label class="row">
      {label}
      <input
        ref={input}
        class="button"
        type="time"
        required
        onChange={({ currentTarget: { value } }) => value && onChange(value)}
      />
    </label>
  );
}

export function PreferencesForm({ unsaved: { shown, save } }: { unsaved: ReturnType<typeof useUnsavedPreferences> }) {
  const { state, t } = useInbox();
  const { preferences: chosen, categories } = state;
  if (!chosen || !categories) return <Placeholder loaded={false} />;

  const channels = [...new Set(categories.flatMap((each) => each.channels))];
  const isOn = (channel: (typeof channels)[number]) => shown(channel, chosen.channels[channel] !== false);
  const hours = shown<typeof NIGHT | null | undefined>('hours', chosen.quietHours);
  // The times are meant on the clock of the device where they were chosen.
  const saveHours = (times: typeof NIGHT | null) =>
    save('hours', times, {
      quietHours: times && { ...times, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone },
    });

  return (
    <div class="scroll" part="preferences">
      <fieldset>
        <legend>{t.channels}</legend>
        {channels.map((channel) => (
          <Switch
            key={channel}
            label={t[channel]}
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
                  {t[channel]}
                </label>
              );
            })}
          </div>
          {critical && <small class="row">{t.always}</small>}
        </fieldset>
      ))}
      <fieldset>
        <legend>{t.quietHours}</legend>
        <Switch label={t.quietNote} on={!!hours} onChange={(on) => saveHours(on ? NIGHT : null)} />
        {hours && (
          <div class="actions row">
            <TimeField label={t.from} time={hours.from} onChange={(from) => saveHours({ ...hours, from })} />
            <TimeField label={t.to} time={hours.to} onChange={(to) => saveHours({ ...hours, to })} />
          </div>
        )}
      </fieldset>
    </div>
  );
}
