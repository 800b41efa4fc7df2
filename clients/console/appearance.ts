import { redraw } from './redraw.ts';

export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' };
export type Language = keyof typeof LANGUAGES;
export type Theme = 'system' | 'light' | 'dark';

const STORED_AS = 'belfry.console.appearance';
const systemDark = matchMedia('(prefers-color-scheme: dark)');
systemDark.addEventListener('change', redraw);

export const appearance: { language: Language; theme: Theme } = {
  language: navigator.language.startsWith('zh') ? 'zh-CN' : 'en',
  theme: 'system',
  ...JSON.parse(localStorage.getItem(STORED_AS) ?? '{}'),
};

export const isDark = () => appearance.theme === 'dark' || (appearance.theme === 'system' && systemDark.matches);

export function changeAppearance(change: Partial<typeof appearance>): void {
  localStorage.setItem(STORED_AS, JSON.stringify(Object.assign(appearance, change)));
  redraw();
}

export function applyAppearance(): void {
  document.documentElement.lang = appearance.language;
  document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
}
