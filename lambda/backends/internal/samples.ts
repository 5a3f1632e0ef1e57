/** The two toolkits that a new gateway starts with, as manifests. */
import type { JsonObject } from '../../core/json';

export type SampleToolkit = {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly tools: readonly { readonly name: string; readonly description: string; readonly inputSchema: JsonObject }[];
};

function requiredText(descriptions: Record<string, string>): JsonObject {
  const properties = Object.entries(descriptions).map(([name, description]) => [name, { type: 'string', description }]);
  return { type: 'object', properties: Object.fromEntries(properties), required: Object.keys(descriptions) };
}

const CITY = requiredText({ city: "The city's name, such as Beijing" });

export const SAMPLE_TOOLKITS: readonly SampleToolkit[] = [
  {
    id: 'weather',
    name: 'Weather',
    description: 'Weather for a few cities. Answers from sample data.',
    tools: [
      { name: 'weather_query', description: "A city's current weather. Answers from sample data.", inputSchema: CITY },
      {
        name: 'weather_forecast',
        description: "A city's next three days. Answers from sample data.",
        inputSchema: CITY,
      },
    ],
  },
  {
    id: 'translate',
    name: 'Translate',
    description: 'Translation of a few phrases. Answers from sample data.',
    tools: [
      {
        name: 'text_translate',
        description: 'Translates a phrase. Answers from sample data.',
        inputSchema: requiredText({
          text: 'The phrase, such as Hello',
          target_language: "The language's code or English name, such as zh or Chinese",
        }),
      },
      {
        name: 'language_detect',
        description: "Names a phrase's language. Answers from sample data.",
        inputSchema: requiredText({ text: 'The phrase, such as Bonjour' }),
      },
    ],
  },
];
