import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import { t } from '../words/translate.ts';

export interface Bound<T> {
  value: T;
  onChange(value: T): void;
}

export interface Labelled {
  label: string;
  hint?: string;
  /** Why its value was refused. */
  error?: string;
  /** Only a screen reader gets the label. */
  unlabelled?: boolean;
}

/** A form's values, and a function that ties a field to one of them. */
export function useValues<V extends object>(initial: V) {
  const [values, setValues] = useState(initial);
  const bind = <K extends keyof V>(name: K): Bound<V[K]> => ({
    value: values[name],
    onChange: (value) => setValues((before) => ({ ...before, [name]: value })),
  });
  return [values, bind, setValues] as const;
}

interface ControlProps {
  id: string;
  'aria-describedby'?: string;
  'aria-invalid'?: true;
}

export function Field({
  label,
  hint,
  error,
  unlabelled,
  children,
}: Labelled & { children(control: ControlProps): ComponentChildren }) {
  const id = useId();
  const said = error ?? hint;
  return (
    <div class="field">
      <label for={id} class={unlabelled ? 'unseen' : undefined}>
        {label}
      </label>
      {children({ id, 'aria-describedby': said && `${id}-hint`, 'aria-invalid': error ? true : undefined })}
      {said && (
        <small id={`${id}-hint`} class={error && 'refused'}>
          {said}
        </small>
      )}
    </div>
  );
}

interface TextProps extends Labelled, Bound<string> {
  type?: 'text' | 'password' | 'search' | 'datetime-local' | 'time';
  /** Makes it a text area. */
  rows?: number;
  code?: boolean;
  required?: boolean;
  readOnly?: boolean;
  placeholder?: string;
  autocomplete?: 'current-password';
  /** Offered while typing. Anything else may be typed too. */
  suggestions?: FieldOptions<string>;
}

export function TextField({
  label,
  hint,
  error,
  onChange,
  type = 'text',
  rows,
  code,
  suggestions,
  ...rest
}: TextProps) {
  const list = useId();
  const shared = {
    ...rest,
    class: code ? 'code' : undefined,
    spellcheck: !code,
    // Browsers ignore `off` on a password, and would fill a provider's secret with the saved sign-in key.
    autocomplete: rest.autocomplete ?? (type === 'password' ? 'new-password' : 'off'),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  };
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) =>
        rows ? (
          <textarea {...control} {...shared} rows={rows} />
        ) : (
          <>
            <input {...control} {...shared} type={type as 'text'} list={suggestions && list} />
            {suggestions && (
              <datalist id={list}>
                {suggestions.map(([each, text]) => (
                  <option key={each} value={each} label={text} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </Field>
  );
}

type NumberProps = Labelled & Bound<number | undefined> & { min?: number; max?: number; placeholder?: string };

export const NumberField = ({ label, hint, error, value, onChange, min = 1, ...rest }: NumberProps) => (
  <Field label={label} hint={hint} error={error}>
    {(control) => (
      <input
        {...control}
        {...rest}
        type="number"
        min={min}
        value={value ?? ''}
        onInput={({ currentTarget: input }) => onChange(input.value ? input.valueAsNumber : undefined)}
      />
    )}
  </Field>
);

export type FieldOptions<T> = (readonly [value: T, label: string])[];
type Choosing<T> = Labelled & Bound<T> & { options: FieldOptions<NoInfer<T>>; required?: boolean };

export const SelectField = <T extends string>({ value, onChange, options, required, ...labels }: Choosing<T>) => (
  <Field {...labels}>
    {(control) => (
      <select
        {...control}
        value={value}
        required={required}
        onChange={(event) => onChange(event.currentTarget.value as T)}
      >
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    )}
  </Field>
);

/** Radio buttons that look like tabs, so the arrow keys move between them. */
export function Segments<T extends string>({ label, value, onChange, options }: Choosing<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([each, text]) => (
        <label key={each}>
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          {text}
        </label>
      ))}
    </div>
  );
}

export const CheckField = ({ label, hint, value, onChange }: Labelled & Bound<boolean | undefined>) => (
  <div class="check">
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          type="checkbox"
          checked={Boolean(value)}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      )}
    </Field>
  </div>
);

export const CheckList = <T extends string>({
  label,
  value,
  onChange,
  options,
}: Labelled & Bound<T[]> & { options: FieldOptions<T> }) => (
  <fieldset>
    <legend>{label}</legend>
    <div class="checks">
      {options.map(([option, text]) => (
        <CheckField
          key={option}
          label={text}
          value={value.includes(option)}
          onChange={(on) => onChange(on ? [...value, option] : value.filter((each) => each !== option))}
        />
      ))}
    </div>
  </fieldset>
);

/** Reads a field that holds a JSON object, and names the field if it does not. */
export function readObject(
  field: string,
  typed: string,
  parse: (text: string) => unknown = JSON.parse,
): Record<string, unknown> {
  let value: unknown;
  try {
    value = parse(typed.trim() || '{}');
  } catch (error) {
    throw new Error(t('{field} is not valid JSON: {cause}', { field, cause: (error as Error).message }));
  }
  if (!value || Object.getPrototypeOf(value) !== Object.prototype)
    throw new Error(t('{field} must be a JSON object, in braces.', { field }));
  return value as Record<string, unknown>;
}
