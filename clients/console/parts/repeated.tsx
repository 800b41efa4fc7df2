import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import { ViewScope } from '../session.ts';
import { t } from '../words/translate.ts';
import { Button } from './button.tsx';
import type { Bound } from './fields.tsx';

interface RepeatedProps<T> extends Bound<T[]> {
  label: string;
  add: string;
  blank: T;
  max: number;
  children(bind: <K extends keyof T>(name: K) => Bound<T[K]>): ComponentChildren;
}

/** A group of fields that can be added any number of times. */
export function Repeated<T extends object>({
  label,
  add,
  blank,
  max,
  value: rows,
  onChange,
  children,
}: RepeatedProps<T>) {
  const needs = useContext(ViewScope);
  return (
    <fieldset class="repeated">
      <legend>{label}</legend>
      {rows.map((row, index) => (
        <div key={index}>
          <div>
            {children((name) => ({
              value: row[name],
              onChange: (next) => onChange(rows.with(index, { ...row, [name]: next })),
            }))}
          </div>
          <Button
            needs={needs}
            tone="quiet"
            icon="close"
            label={t('Remove {name}', { name: `${label} ${index + 1}` })}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button needs={needs} icon="plus" disabled={rows.length >= max} onClick={() => onChange([...rows, blank])}>
        {add}
      </Button>
    </fieldset>
  );
}
