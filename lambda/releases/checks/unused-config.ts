/** Config that a tool's type would ignore. It is refused only where a change newly sets it on a tool. */

import { refuseInvalid } from '../../core/errors';
import { isSame } from '../../core/json';
import { describeUnused, unusedFields, usesField } from '../../definitions/config-fields';
import type { Source } from '../../definitions/content';
import type { ToolDifference } from '../drafts/draft';

/**
 * The reasons for its warnings.
 * @param source The tool's, whose defaults are part of the tool's config.
 * @param wasPublished The tool comes from a revision or an export, so nothing on it is new.
 */
export function checkUnusedConfig(
  { before, after }: ToolDifference,
  source: Source | undefined,
  wasPublished: boolean,
): string[] {
  if (!after) return [];
  const { endpoint_type, config = {} } = after;
  const reasons = unusedFields(endpoint_type, config)
    .filter((field) => !isSame(source?.config?.[field], config[field]))
    .filter(
      (field) => !before || usesField(before.endpoint_type, field) || !isSame(before.config?.[field], config[field]),
    )
    .map((field) => describeUnused(endpoint_type, field));
  return reasons[0] === undefined || wasPublished ? reasons : refuseInvalid(reasons[0]);
}
