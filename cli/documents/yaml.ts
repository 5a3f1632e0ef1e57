/** YAML whose numbers mean exactly what they do in the gateway's JSON, so that a value survives being written and read. */
import {
  CORE_SCHEMA,
  DUMP_SCHEMA,
  dump,
  intCoreTag,
  mergeTag,
  SCALAR_STYLE,
  type ScalarTagDefinition,
  visit,
} from 'js-yaml';
import { ExactNumber, type Json, parseJson } from '../../lambda/core/json';
import { JSON_NUMBER } from '../../lambda/input/text';
import { escapeControls } from '../text';

/** The tag for integers is tried first, so it takes every number that JSON could have written. */
function exact(tag: ScalarTagDefinition): ScalarTagDefinition {
  return {
    ...tag,
    resolve: (source, ...rest) => (JSON_NUMBER.test(source) ? parseJson(source) : tag.resolve(source, ...rest)),
    checkPattern: (source) => JSON_NUMBER.test(source) || tag.checkPattern(source),
    identify: (value) => value instanceof ExactNumber || (typeof value === 'number' && Number.isFinite(value)),
    represent: String,
  };
}

export const READING_SCHEMA = CORE_SCHEMA.withTags(mergeTag, exact(intCoreTag));
const WRITING_SCHEMA = DUMP_SCHEMA.withTags(
  exact(DUMP_SCHEMA.lookupScalarTag(intCoreTag.tagName) as ScalarTagDefinition),
);

/** Safe to show on a terminal: text that needs escapes is put in double quotes, where they keep its value. */
export function toYaml(value: Json): string {
  const yaml = dump(value, {
    schema: WRITING_SCHEMA,
    lineWidth: -1,
    noRefs: true,
    transform: (documents) =>
      visit(documents, (node) => {
        if (node.kind === 'scalar' && escapeControls(node.value) !== node.value)
          node.style = SCALAR_STYLE.DOUBLE_QUOTED;
      }),
  });
  return escapeControls(yaml);
}
