import { brandOf, type Settings } from '../../../directory/tenants.ts';
import type { TemplateScope } from '../../../scenes/liquid/values.ts';
import type { Rendering } from '../../../scenes/rendering.ts';

const UNSUBSCRIBE: Record<string, string> = {
  ar: 'إلغاء الاشتراك',
  de: 'Abmelden',
  es: 'Darse de baja',
  fr: 'Se désabonner',
  he: 'הסרה מרשימת התפוצה',
  id: 'Berhenti berlangganan',
  it: 'Annulla iscrizione',
  ja: '配信停止',
  ko: '수신 거부',
  nl: 'Afmelden',
  pl: 'Wypisz się',
  pt: 'Cancelar inscrição',
  ru: 'Отписаться',
  sv: 'Avsluta prenumeration',
  tr: 'Abonelikten çık',
  zh: '退订',
};
const TRADITIONAL = /^zh-(Hant|TW|HK|MO)\b/;
const RIGHT_TO_LEFT = /^(ar|he|fa|ur|ps|yi)$/;

const [DEFAULT_COLOR, DARK_TEXT] = ['#2457c5', '#111827'];

/** As WCAG measures it. Text needs 4.5. */
function contrastWithWhite(color: string): number {
  const digits = color.length === 4 ? color.replace(/\w/g, '$&$&') : color;
  const [red = 0, green = 0, blue = 0] = [...Buffer.from(digits.slice(1), 'hex')]
    .map((byte) => byte / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
}

/** The brand's colour, and those that can be read on it and on white. */
export function colorsOf(settings: Settings) {
  const { color = DEFAULT_COLOR } = brandOf(settings);
  const isDark = contrastWithWhite(color) >= 4.5;
  return { brand: color, onBrand: isDark ? '#ffffff' : '#000000', link: isDark ? color : DARK_TEXT };
}

/** What a layout sees besides the scene's own variables and `content`. */
export function layoutVariables({ language, message }: Rendering, subject = ''): TemplateScope {
  const [primary = ''] = language.split('-');
  return {
    subject,
    language,
    direction: RIGHT_TO_LEFT.test(primary) ? 'rtl' : 'ltr',
    unsubscribeLabel: TRADITIONAL.test(language) ? '取消訂閱' : (UNSUBSCRIBE[primary] ?? 'Unsubscribe'),
    colors: colorsOf(message.settings),
  };
}
