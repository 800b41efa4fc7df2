// Reads what a person texts back. US rules count any reasonable wording as an opt-out, yet a wrong guess ends the
// person's order messages too. So a whole sentence must be the request: holding one of its words is not enough.

const either = (...options: string[]) => `(?:${options.join('|')})`;

const PLEASE = '(?:please|pls|plz|thanks|thank you|thx|now)';
const COURTESY = either(
  PLEASE,
  'kindly|just|ok|okay|hi|hello|hey|no|immediately|already|again|any ?more',
  'wrong (?:number|person)|(?:im |i am )?not interested',
  'i said|(?:can|could|will|would) you|i (?:want|would like|wish) to|id like to',
);
const MESSAGES =
  '(?:all |any )?(?:of )?(?:the |these |those |your |this |more |further )?(?:text messages?|texts?|txts?|messages?|msgs?|sms|notifications?|alerts?|spam)';
const LIST = '(?:(?:the|this|your|all) )?(?:(?:mailing|text|texting|sms|contact) )?lists?';
const ME = '(?:me|us|my number|this number)';
const FROM = `(?:from|of|off|off of) ${either(LIST, MESSAGES, 'this|all|everything')}`;
const LEAVE = 'unsubscribe|unsuscribe|unsub|opt ?out';

/** These say what is to stop, so they count in any clause. */
const EXPLICIT = either(
  `(?:stop|quit) (?:texting|txting|messaging|contacting|spamming)(?: ${ME})?`,
  `(?:stop|quit) sending(?: ${ME})?(?: ${MESSAGES}| these| this| them)?(?: to ${ME})?`,
  `(?:stop(?: with)?|enough with|end|cancel|no more|i (?:do not|dont|no longer) want(?: to (?:get|receive))?) ${MESSAGES}`,
  `(?:do not|dont|never) (?:text|txt|message|contact) ${ME}`,
  `(?:do not|dont|never) send(?: ${ME})? ${MESSAGES}`,
  `(?:remove|take|delete) ${ME} ${FROM}`,
  `(?:${LEAVE}|opt ${ME} out)(?: ${ME})?(?: ${FROM})?`,
  `(?:remove|delete|lose) (?:my|this) number|remove me|leave me alone|(?:i )?revoke (?:my )?consent`,
);
/** This counts as a sentence of its own. After a comma it can end a thought: "If it is late, stop". */
const STOP = 'sto+p+(?: ?all| it| this| to (?:opt ?out|unsubscribe|end|quit))?';
/** These could be about an order, so they count only as the whole reply. "Can you cancel?" is already too much. */
const KEYWORD = either('cancel|end|quit|revoke|remove|s t o p', 'arret|arrete|alto|baja|td|请?退订|拒收|取消订阅');

/** The request, perhaps repeated, with nothing around it but courtesies. */
const only = (request: string, courtesy = COURTESY) =>
  new RegExp(`^(?:${courtesy} )*${request}(?: (?:${request}|${courtesy}))*$`);
const PATTERNS = {
  reply: only(either(EXPLICIT, STOP, KEYWORD), PLEASE),
  sentence: only(either(EXPLICIT, STOP)),
  clause: only(EXPLICIT),
  start: only('(?:start|unstop|resubscribe)', PLEASE),
};
/** No request is longer, and this bounds the patterns' backtracking. */
const MAX_WORDS = 16;

/** Lower-case words, without accents, punctuation or emoji. */
function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/[\p{M}\p{Cf}'’]/gu, '');
  return plain.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function says(pattern: RegExp, text: string): boolean {
  const words = wordsOf(text).filter((word, index, all) => word !== all[index - 1]);
  return words.length <= MAX_WORDS && pattern.test(words.join(' '));
}

export function meaningOf(reply: string): 'stop' | 'start' | undefined {
  const sentences = reply.split(/[.!?\n。！？…]/);
  const stops =
    says(PATTERNS.reply, reply) ||
    sentences.some((sentence) => says(PATTERNS.sentence, sentence)) ||
    sentences.flatMap((sentence) => sentence.split(/[,;，]| [-–—] /)).some((clause) => says(PATTERNS.clause, clause));
  if (stops) return 'stop';
  // Sending again needs a plain yes, which a question is not.
  return says(PATTERNS.start, reply) && !reply.includes('?') ? 'start' : undefined;
}
