import { useEffect, useState } from 'preact/hooks';
import { AppearanceFields, Brand } from '../parts/brand.tsx';
import { TextField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card } from '../parts/layout.tsx';
import { Fault } from '../parts/states.tsx';
import { endSession, signedOutBy } from '../session.ts';
import { signIn } from '../sign-in.ts';
import { t } from '../words/translate.ts';

export function SignIn() {
  const [key, setKey] = useState('');
  useEffect(() => {
    document.title = 'Belfry';
  }, []);
  return (
    <main class="sign-in">
      <Brand />
      <Card>
        <h1>{t('Sign in to the console')}</h1>
        <Form submit={t('Sign in')} onSubmit={() => signIn(key).catch(endSession)}>
          <TextField
            label={t('API key or operator key')}
            hint={t('It is kept in this tab only, until you close it or sign out.')}
            type="password"
            autocomplete="current-password"
            required
            value={key}
            onChange={setKey}
          />
          {signedOutBy && <Fault error={signedOutBy} />}
        </Form>
      </Card>
      <AppearanceFields />
    </main>
  );
}
