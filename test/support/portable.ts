/** What OpenAI, Anthropic, Gemini and Bedrock are known to refuse in a tool's schema. */
const GEMINI_KEYWORDS =
  /^(type|format|description|enum|items|properties|required|pattern|anyOf|m(in|ax)(imum|Items|Length))$/;

export function unportable(schema, at = ''): string[] {
  const { type, properties, required = [], items, anyOf, format } = schema;
  const names = Object.keys(properties ?? {});
  const faults = [
    ...Object.keys(schema).filter((keyword) => !GEMINI_KEYWORDS.test(keyword)),
    !at && type !== 'object' && 'no object at the top',
    !at && names.some((name) => !/^[\w.-]{1,64}$/.test(name)) && 'a name',
    anyOf
      ? Object.keys(schema).length > 1 && 'more than anyOf'
      : (typeof type !== 'string' || type === 'null') && 'no type',
    type === 'object' && !properties && 'no properties',
    type === 'array' && !items && 'no items',
    schema.enum && (type !== 'string' || schema.enum.includes('') || schema.enum.length === 0) && 'its enum',
    format && format !== 'date-time' && 'its format',
    required.some((name) => !names.includes(name)) && 'requires what it lacks',
  ];
  const parts = Object.entries({ ...properties, ...anyOf, ...(items && { '[]': items }) });
  return [
    ...faults.filter(Boolean).map((fault) => `${at}: ${fault}`),
    ...parts.flatMap(([name, part]) => unportable(part, `${at}/${name}`)),
  ];
}
