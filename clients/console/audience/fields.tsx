import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { type Bound, type FieldOptions, Segments, SelectField, TextField } from '../parts/fields.tsx';
import { Repeated } from '../parts/repeated.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';
import { type AttributeRule, type AudienceChoice, BLANK_RULE, TESTS } from './choice.ts';
import { ListUpload } from './list-upload.tsx';

/** `rulesOnly` leaves out the audiences that cannot be decided from the user alone, as does a send to all tenants. */
export function AudienceFields({ value, onChange, rulesOnly }: Bound<AudienceChoice> & { rulesOnly?: boolean }) {
  const bind = <K extends keyof AudienceChoice>(name: K): Bound<AudienceChoice[K]> => ({
    value: value[name],
    onChange: (next) => onChange({ ...value, [name]: next }),
  });
  const kinds: FieldOptions<AudienceChoice['kind']> = [
    ['all', t('Everyone')],
    ['where', t('By attribute')],
    ['topic', t('Topic')],
    ['users', t('Named users')],
    ['list', t('Uploaded list')],
  ];
  return (
    <>
      <Segments
        label={t('Audience')}
        options={rulesOnly || session?.tenant === ALL_TENANTS ? kinds.slice(0, 3) : kinds}
        value={value.kind}
        onChange={(kind) => onChange({ ...value, kind, list: undefined })}
      />
      {value.kind === 'where' && (
        <Repeated
          label={t('Conditions, which must all hold')}
          add={t('Add a condition')}
          blank={BLANK_RULE}
          max={20}
          {...bind('rules')}
        >
          {(rule) => (
            <>
              <TextField label={t('Attribute')} placeholder="tier" required code {...rule('name')} />
              <SelectField
                label={t('Test')}
                options={Object.entries(TESTS).map(([test, phrase]) => [test as AttributeRule['test'], t(phrase)])}
                {...rule('test')}
              />
              <TextField label={t('Value')} placeholder="gold, silver" required code {...rule('value')} />
            </>
          )}
        </Repeated>
      )}
      {value.kind === 'topic' && <TextField label={t('Topic name')} required code {...bind('topic')} />}
      {value.kind === 'users' && (
        <TextField
          label={t('User ids')}
          hint={t('One a line, or with commas between them. Put an id that has a comma in double quotes.')}
          rows={5}
          required
          code
          {...bind('users')}
        />
      )}
      {value.kind === 'list' && <ListUpload onChange={bind('list').onChange} />}
    </>
  );
}
