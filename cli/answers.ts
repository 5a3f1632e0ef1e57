/** The admin API's answers, typed by its own schemas. */

import type { z } from 'zod';
import type * as answers from '../lambda/admin/schemas/answers';
import type * as keys from '../lambda/admin/schemas/keys';
import type { ToolView } from '../lambda/definitions/documents/tool';
import type * as plans from '../lambda/releases/plans/schema';

export type Comparison = z.output<typeof plans.comparisonAnswer>;
export type DeletedToolkit = z.output<typeof answers.deletedToolkitAnswer>;
export type Info = z.output<typeof answers.infoAnswer>;
export type Plan = z.output<typeof plans.planAnswer>;
export type Outcome = z.output<typeof answers.outcomeAnswer>;
export type Revision = z.output<typeof answers.revisionAnswer>;
export type Tool = ToolView;
export type ToolkitSummary = z.output<typeof answers.toolkitSummaryAnswer>;
export type Key = z.output<typeof keys.keyView>;
export type IssuedKey = z.output<typeof keys.issuedKeyView>;
