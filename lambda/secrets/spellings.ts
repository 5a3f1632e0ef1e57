/** The ways in which a backend may write a value that it echoes. */

export function spellingsOf(value: string): string[] {
  return /^[\w.-]*$/.test(value) ? [value] : [...new Set([value, ...escapesOf(value)])];
}

/** The same in binary content, one character to a byte. */
export function byteSpellingsOf(value: string): string[] {
  const encoded = [...spellingsOf(value).map((spelling) => Buffer.from(spelling)), Buffer.from(value, 'utf16le')];
  return encoded.map((bytes) => bytes.toString('latin1'));
}

/** As an echo in JSON or in a URL shows it. PHP, Go and .NET each escape more than JSON needs. */
function escapesOf(credential: string): string[] {
  const hexOf = (char: string): string => char.charCodeAt(0).toString(16).padStart(4, '0');
  const inJson = JSON.stringify(credential).slice(1, -1);
  const component = encodeURIComponent(Buffer.from(credential).toString());
  const inUrl = [
    new URLSearchParams({ '': credential }).toString().slice(1),
    component,
    component.replace(/[!'()*]/g, (char) => `%${hexOf(char).slice(2).toUpperCase()}`),
  ];
  return [
    inJson,
    inJson.replaceAll('/', '\\/'),
    inJson.replace(/[&<>]/g, (char) => `\\u${hexOf(char)}`),
    inJson.replace(/[&<>+'`]|\\"/g, (found) => `\\u${hexOf(found.slice(-1)).toUpperCase()}`),
    ...inUrl,
    ...inUrl.map((encoded) => encoded.replace(/%../g, (code) => code.toLowerCase())),
  ];
}
