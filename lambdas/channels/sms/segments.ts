/** The GSM 03.38 alphabet. A character of the extension table takes an escape code as well. */
const GSM_BASIC = /[\n\r -_a-z£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà]/;
const GSM_EXTENSION = /[\f^{}\\[~\]|€]/;

export interface SmsSegments {
  encoding: 'GSM-7' | 'UCS-2';
  /** Septets in GSM-7, and 16-bit units in UCS-2. */
  units: number;
  /** The parts in which the text is sent, each billed as one message. */
  segments: number;
}

export function smsSegments(text: string): SmsSegments {
  const characters = [...text];
  const gsm = characters.every((character) => GSM_BASIC.test(character) || GSM_EXTENSION.test(character));
  // Each part of a long message gives up some room to the header that joins them.
  const [alone, perPart] = gsm ? [160, 153] : [70, 67];
  let [units, parts, room] = [0, 0, 0];
  for (const character of characters) {
    const size = gsm && GSM_EXTENSION.test(character) ? 2 : character.length;
    // Neither an escape nor a surrogate pair may straddle two parts.
    if (size > room) [parts, room] = [parts + 1, perPart];
    room -= size;
    units += size;
  }
  return { encoding: gsm ? 'GSM-7' : 'UCS-2', units, segments: units <= alone ? Math.min(parts, 1) : parts };
}
