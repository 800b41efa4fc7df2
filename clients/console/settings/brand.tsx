import { useState } from 'preact/hooks';
import type { Brand } from '../../../lambdas/contract/tenants.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { faultsIn, useReveal } from '../editing/faults.ts';
import { useChange } from '../loading.ts';
import { act } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card } from '../parts/layout.tsx';
import { lazy } from '../parts/lazy.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';

const BrandPreview = lazy(async () => (await import('../scene/sample-email.tsx')).BrandPreview);

/** A colour input takes six digits and nothing else. */
const forPicker = (color: string) =>
  /^#([\da-f]{3}){1,2}$/i.test(color) ? color.replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3') : '#888888';

export function BrandSettings({ brand = {} }: { brand?: Brand }) {
  const [saved, setSaved] = useState(brand);
  const [typed, setTyped] = useState<Brand>({});
  const [fault, setFault] = useState<Error>();
  useChange(brand, () => setSaved(brand));
  useReveal(fault);

  const bind = (name: keyof Brand) => ({
    error: faultsIn(fault).under(`brand.${name}`),
    value: typed[name] ?? saved[name] ?? '',
    onChange: (text: string) => setTyped((before) => ({ ...before, [name]: text })),
  });

  async function save() {
    const sent = Object.entries(typed) as [keyof Brand, string][];
    const changes = sent
      .filter(([name, text]) => text.trim() !== (saved[name] ?? ''))
      .map(([name, text]) => [name, text.trim() || null]);
    setFault(undefined);
    const answer = await send<{ brand?: Brand }>('PATCH', '/v1/tenant', { brand: Object.fromEntries(changes) }).catch(
      (error) => {
        setFault(error);
        throw error;
      },
    );
    setSaved(answer.brand ?? {});
    // What was typed while the call was under way is still unsaved.
    setTyped((now) =>
      Object.fromEntries(Object.entries(now).filter(([name, text]) => text !== typed[name as keyof Brand])),
    );
  }

  const color = bind('color');
  return (
    <div class="brand-settings">
      <Card
        title={t('Brand')}
        hint={
          session?.tenant === ALL_TENANTS
            ? t('For every tenant that leaves a field of its own brand empty.')
            : t("Layouts show it in your email. An empty field takes the operator's.")
        }
      >
        <Form submit={t('Save the brand')} onSubmit={() => act(save(), t('Saved'))}>
          <TextField label={t('Logo URL')} placeholder="https://example.com/logo.png" {...bind('logoUrl')} />
          <div class="color-field">
            <TextField label={t('Colour')} placeholder="#1a73e8" code {...color} />
            <input
              type="color"
              aria-label={t('Pick a colour')}
              value={forPicker(color.value)}
              onInput={({ currentTarget }) => color.onChange(currentTarget.value)}
            />
          </div>
          <TextField label={t('Website')} placeholder="https://example.com" {...bind('url')} />
          <TextField
            label={t('Postal address')}
            hint={t('Marketing email must show one.')}
            rows={3}
            {...bind('address')}
          />
        </Form>
      </Card>
      <BrandPreview />
    </div>
  );
}
