import { ANONYMOUS } from '../../lambda/access/access';
import { WHOLE_TOOLKITS } from '../../lambda/access/view';
import { Catalogue } from '../../lambda/calls/catalogue';

/** What a caller sees who may use all of these toolkits. */
export function catalogueOf(toolkits, caller = ANONYMOUS) {
  return new Catalogue({ caller, toolkits, view: WHOLE_TOOLKITS });
}
