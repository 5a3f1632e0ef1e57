/** A plan, or the comparison of two revisions, as a reviewer reads it. */
import { type ReactNode, useState } from 'react';
import type { Comparison, DiffEntry, Note } from '../api/answers';
import { Badge, type Tone } from '../ui/badge';
import { Diff } from '../ui/diff';
import { count } from '../ui/format';
import { Empty } from '../ui/states';

const SHOWN_AT_ONCE = 100;
const OPEN_UP_TO = 3;

export function Changes({ comparison }: { comparison: Comparison & { skipped?: Note[] } }): ReactNode {
  const { has_changes, added, changed, removed, diff = [], skipped = [] } = comparison;
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  return (
    <>
      <Risks comparison={comparison} />
      <Notes title="Skipped" tone="plain" notes={skipped} />
      {has_changes ? (
        <section className="card" aria-label="Changes">
          <p className="card-head">
            {count(added.length, 'tool')} added, {changed.length} changed, {removed.length} removed
          </p>
          {diff.slice(0, shown).map((entry) => (
            <Entry key={`${entry.kind} ${entry.name}`} entry={entry} amongFew={diff.length <= OPEN_UP_TO} />
          ))}
        </section>
      ) : (
        <Empty title="No changes">The two are the same.</Empty>
      )}
      {diff.length > shown && (
        <button type="button" className="more" onClick={() => setShown(shown + 5 * SHOWN_AT_ONCE)}>
          Show more ({diff.length - shown} left)
        </button>
      )}
    </>
  );
}

export function Risks({ comparison }: { comparison: Comparison }): ReactNode {
  return (
    <>
      <Notes title="Breaking for clients" tone="bad" notes={comparison.breaking} />
      <Notes title="Warnings" tone="warn" notes={comparison.warnings} />
    </>
  );
}

export function Notes({ title, tone, notes }: { title: string; tone: Tone; notes: readonly Note[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <details className={`notice notes ${tone}`} open={notes.length <= 10}>
      <summary>
        {title} ({notes.length})
      </summary>
      <ul>
        {notes.map(({ name, reason }) => (
          <li key={`${name} ${reason}`}>
            <code>{name}</code>: {reason}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Entry({ entry, amongFew }: { entry: DiffEntry; amongFew: boolean }): ReactNode {
  const { kind, name, before, after } = entry;
  // A change is a few lines, whereas a whole definition can fill the screen.
  const [open, setOpen] = useState(amongFew && Boolean(before && after));
  const [verb, tone] = !before ? ['Added', 'good'] : after ? ['Changed', 'warn'] : ['Removed', 'bad'];
  return (
    <details className="entry" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Badge tone={tone as Tone}>{verb}</Badge>
        <code className="clip grow">{name}</code>
        <small>{kind.replace('_', ' ')}</small>
      </summary>
      {open && <Diff before={before} after={after} />}
    </details>
  );
}
