/** The sample toolkits' handlers. Input outside their data is an error, never an invented answer. */
import type { Json, JsonObject } from '../../core/json';
import { quote } from '../../core/names';
import type { InternalHandler } from '../../core/settings';
import { toolError } from '../../mcp/rpc';

const CITIES = [
  { name: 'Beijing', now: 'Sunny, 25°C, humidity 40%', days: ['Sunny, 26°C', 'Cloudy, 23°C', 'Light rain, 20°C'] },
  { name: 'Shanghai', now: 'Cloudy, 22°C, humidity 65%', days: ['Showers, 21°C', 'Cloudy, 23°C', 'Sunny, 26°C'] },
  { name: 'London', now: 'Light rain, 14°C, humidity 82%', days: ['Rain, 13°C', 'Cloudy, 15°C', 'Showers, 14°C'] },
  { name: 'New York', now: 'Clear, 19°C, humidity 50%', days: ['Sunny, 21°C', 'Windy, 17°C', 'Cloudy, 18°C'] },
];

const LANGUAGES = [
  { code: 'en', name: 'English', phrases: ['Hello', 'Thank you', 'Goodbye'] },
  { code: 'zh', name: 'Chinese', phrases: ['你好', '谢谢', '再见'] },
  { code: 'fr', name: 'French', phrases: ['Bonjour', 'Merci', 'Au revoir'] },
  { code: 'es', name: 'Spanish', phrases: ['Hola', 'Gracias', 'Adiós'] },
];

const PHRASES = LANGUAGES.flatMap((language) => language.phrases.map((name, index) => ({ name, index, language })));

/** Answers with the entry that `given` names, or lists those that there are. */
function lookUp<Entry extends { name: string; code?: string }>(
  entries: readonly Entry[],
  given: Json | undefined,
  answer: (entry: Entry) => string | JsonObject,
): string | JsonObject {
  const text = typeof given === 'string' ? given : '';
  const wanted = text.trim().normalize().toLowerCase();
  const entry = entries.find(({ name, code }) => name.toLowerCase() === wanted || code === wanted);
  if (entry) return answer(entry);
  return toolError(`The sample data has no ${quote(text)}. It has: ${entries.map(({ name }) => name).join(', ')}.`);
}

export const SAMPLE_HANDLERS: Readonly<Record<string, InternalHandler>> = {
  weather_query: (args) => lookUp(CITIES, args.city, ({ name, now }) => `Weather in ${name}: ${now}`),

  weather_forecast: (args) =>
    lookUp(CITIES, args.city, ({ name, days }) =>
      [`Forecast for ${name}:`, ...days.map((day, index) => `Day ${index + 1}: ${day}`)].join('\n'),
    ),

  text_translate: (args) =>
    lookUp(PHRASES, args.text, ({ index }) =>
      lookUp(LANGUAGES, args.target_language, ({ phrases }) => phrases[index] as string),
    ),

  language_detect: (args) => lookUp(PHRASES, args.text, ({ language }) => `${language.name} (${language.code})`),
};
