/** Text as search terms, the same for tools and for requests. */
import { stem } from 'porter2';

const STOP_WORDS = new Set(
  `a an the this that these those i me my we us our you your he him his she her it its they them their
  am is are was were be been being do does did done has have had can could may might must shall should will would
  of in on at to for from by with about into onto out up over as than and or but if so then while during not no
  what which whom whose when where why how there here any some another other much many such just now right
  please want need like let something t s d ll re ve m don doesn didn isn hasn`.split(/\s+/),
);

// Scripts that put no spaces between words are matched by each pair of neighbouring characters.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}ー]+/gu;
const CASE_CHANGE = /(?<=\p{Ll}|\d)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const WORD_LENGTH = 40;

/** In lower case, without accents or links; `getHTTPStatus` is three words. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .replace(/https?:\/\/[^\s)]+/g, ' ')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replace(UNSPACED, (run) => ` ${pairsOf([...run]).join(' ')} `)
    .replace(CASE_CHANGE, ' ');
  return (spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).filter((word) => word.length <= WORD_LENGTH);
}

export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map((word) => stem(word));
}

function pairsOf(characters: readonly string[]): string[] {
  return characters.length === 1 ? [...characters] : characters.slice(1).map((next, at) => characters[at] + next);
}
