import { useMemo, useState } from 'preact/hooks';
import { type Bound, Field, type Labelled } from '../parts/fields.tsx';
import { highlight, type Syntax } from './highlight.ts';

/** In characters. Colouring more on every key would slow the typing. */
const MAX_COLORED = 40_000;

interface CodeProps extends Labelled, Bound<string> {
  syntax?: Syntax;
  /** Its least height. With none it holds one line, which wraps. */
  rows?: number;
  placeholder?: string;
}

/**
 * A real text area, whose letters are invisible, over a coloured copy of its text. So the keyboard, undo, screen
 * readers and input methods are the browser's own, and no style has to be injected past the console's policy.
 */
export function CodeField({ value, onChange, syntax = 'text', rows, placeholder, ...labels }: CodeProps) {
  const [composing, setComposing] = useState(false);
  // An input method underlines its candidate in the colour of the text, so that must show.
  const colored = !composing && value.length <= MAX_COLORED;
  const copy = useMemo(() => {
    const text = value.replace(/\r\n?/g, '\n');
    if (!colored) return text;
    return highlight(text, syntax).map(([run, classes], index) => (
      <span key={index} class={classes}>
        {run}
      </span>
    ));
  }, [value, syntax, colored]);
  const oneLine = !rows && !value.includes('\n');

  return (
    <Field {...labels}>
      {(control) => (
        <div class={`code-box ${colored ? 'colored' : ''}`} style={{ '--rows': rows ?? 1 }}>
          <div>
            <pre aria-hidden="true">{copy}</pre>
            <textarea
              {...control}
              rows={1}
              value={value}
              placeholder={placeholder}
              spellcheck={false}
              autocomplete="off"
              autocapitalize="off"
              onCompositionStart={() => setComposing(true)}
              onCompositionEnd={() => setComposing(false)}
              onKeyDown={(event) => oneLine && event.key === 'Enter' && !event.isComposing && event.preventDefault()}
              onInput={({ currentTarget: { value: typed } }) =>
                onChange(oneLine ? typed.replace(/\n+$/, '').replaceAll('\n', ' ') : typed)
              }
            />
          </div>
        </div>
      )}
    </Field>
  );
}
