import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Preferences } from '../../../lambdas/contract/preferences.ts';
import { Switch } from './switch.tsx';
import type { PreferenceWords } from './words.ts';

export type ZonedHours = Required<NonNullable<Preferences['quietHours']>>;

interface QuietHoursProps {
  hours?: ZonedHours | null;
  words: PreferenceWords;
  onChange(hours: ZonedHours | null): void;
}

const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * Every change stores all the fields as they stand, so what is shown is what is stored. On the way from one pair of
 * times to another the two may be equal or half typed; that is kept on the screen, and said to be unsaved.
 */
function HoursForm({ hours, words, onChange }: QuietHoursProps & { hours: ZonedHours }) {
  const form = useRef<HTMLFormElement>(null);
  const [invalid, setInvalid] = useState(false);
  const fieldOf = (name: string) => form.current?.elements.namedItem(name) as HTMLInputElement;

  // Not through `value`, with which any render would overwrite a half-typed time.
  useLayoutEffect(() => {
    if (invalid) return;
    for (const [name, value] of Object.entries(hours)) if (fieldOf(name).value !== value) fieldOf(name).value = value;
  }, [hours.from, hours.to, hours.timezone]);

  function store() {
    const [from = '', to = '', timezone = ''] = ['from', 'to', 'timezone'].map((name) => fieldOf(name).value);
    const valid = from && to && from !== to;
    setInvalid(!valid);
    if (valid) onChange({ from, to, timezone });
  }

  return (
    <form ref={form} class="actions row" onInput={store} onSubmit={(event) => event.preventDefault()}>
      {(['from', 'to'] as const).map((name) => (
        <label key={name} class="row">
          {words[name]}
          <input name={name} class="button" type="time" required aria-invalid={invalid} />
        </label>
      ))}
      <select name="timezone" class="button" aria-label={words.timezone}>
        {[...new Set([hours.timezone, deviceZone(), 'UTC', ...Intl.supportedValuesOf('timeZone')])]
          .sort()
          .map((zone) => (
            <option key={zone} value={zone}>
              {zone.replaceAll('_', ' ')}
            </option>
          ))}
      </select>
      {invalid && (
        <p class="danger" role="alert">
          {words.badHours}
        </p>
      )}
    </form>
  );
}

export function QuietHours({ hours, words, onChange }: QuietHoursProps) {
  const turn = (on: boolean) => onChange(on ? { from: '22:00', to: '08:00', timezone: deviceZone() } : null);
  return (
    <fieldset>
      <legend>{words.quietHours}</legend>
      <Switch label={words.quietNote} on={!!hours} onChange={turn} />
      {hours && <HoursForm hours={hours} words={words} onChange={onChange} />}
    </fieldset>
  );
}
