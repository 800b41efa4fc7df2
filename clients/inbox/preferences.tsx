/** @jsxImportSource #inbox */
import type { PreferenceChange } from '../../lambdas/contract/preferences.ts';
import { placeholder } from './controls.tsx';
import type { View } from './view.ts';

const NIGHT = { from: '22:00', to: '08:00' };

export function preferences(view: View) {
  const { inbox, state, local, t, update } = view;
  const { preferences: chosen, categories } = state;
  if (!chosen || !categories) return placeholder(view, false);
  const channels = [...new Set(categories.flatMap((each) => each.channels))];
  const shown = <T,>(name: string, stored: T) => (local.unsaved.has(name) ? (local.unsaved.get(name) as T) : stored);

  async function save(name: string, value: unknown, change: PreferenceChange) {
    local.unsaved.set(name, value);
    await view.attempt(inbox.changePreferences(change));
    if (local.unsaved.get(name) === value) local.unsaved.delete(name);
    update();
  }

  const isOn = (channel: (typeof channels)[number]) => shown(channel, chosen.channels[channel] !== false);
  const hours = shown<typeof NIGHT | null | undefined>('hours', chosen.quietHours);
  // The times are meant on the clock of the device where they were chosen.
  const saveHours = (times: typeof NIGHT | null) =>
    save('hours', times, {
      quietHours: times && { ...times, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone },
    });

  const toggle = (label: string, on: boolean, turn: (on: boolean) => unknown) => (
    <label class="row">
      <span class="grow">{label}</span>
      <input type="checkbox" role="switch" aria-checked={on} checked={on} onChange={() => turn(!on)} />
    </label>
  );

  return (
    <div class="scroll" part="preferences">
      <fieldset>
        <legend>{t.channels}</legend>
        {channels.map((channel) =>
          // Not `true`, which would also opt the user in wherever a channel is off by default.
          toggle(t[channel], isOn(channel), (on) => save(channel, on, { channels: { [channel]: on && null } })),
        )}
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
                <label class="button row">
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
        {toggle(t.quietNote, !!hours, (on) => saveHours(on ? NIGHT : null))}
        {hours && (
          <div class="actions row">
            {(['from', 'to'] as const).map((end) => (
              <label class="row">
                {t[end]}
                <input
                  class="button"
                  type="time"
                  required
                  value={hours[end]}
                  onChange={({ currentTarget: { value } }) => value && saveHours({ ...hours, [end]: value })}
                />
              </label>
            ))}
          </div>
        )}
      </fieldset>
    </div>
  );
}
