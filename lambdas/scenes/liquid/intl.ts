/** Making a formatter costs as much as using one some fifty times. */
function remembering<Options, Format>(Formatter: new (locale: string, options: Options) => Format) {
  // A plain map, which the watchdog cannot leave half changed.
  const made = new Map<string, Format>();
  return (locale: string, options: Options): Format => {
    const key = locale + JSON.stringify(options);
    const format = made.get(key) ?? new Formatter(locale, options);
    if (made.size > 500) made.clear();
    made.set(key, format);
    return format;
  };
}

export const numberFormat = remembering<Intl.NumberFormatOptions, Intl.NumberFormat>(Intl.NumberFormat);
export const dateFormat = remembering<Intl.DateTimeFormatOptions, Intl.DateTimeFormat>(Intl.DateTimeFormat);
