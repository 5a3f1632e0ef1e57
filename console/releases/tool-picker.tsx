import { type ReactNode, useState } from 'react';
import { count } from '../ui/format';
import { SearchBox, useMatches } from '../ui/search';
import { Empty } from '../ui/states';
import { VirtualList } from '../ui/virtual-list';
import type { OfferedTool } from './offer';

interface ToolPickerProps {
  readonly tools: readonly OfferedTool[];
  readonly chosen: ReadonlySet<OfferedTool>;
  readonly onChoose: (tools: readonly OfferedTool[], on: boolean) => void;
}

export function ToolPicker({ tools, chosen, onChoose }: ToolPickerProps): ReactNode {
  const [search, setSearch] = useState('');
  const matches = useMatches(tools, search);
  if (tools.length === 0)
    return <Empty title="The source brings no tools">The plan says what was skipped, and why.</Empty>;
  return (
    <section className="card picker" aria-label="Offered tools">
      <div className="card-head toolbar">
        <SearchBox label="Search tools" value={search} onChange={setSearch} />
        <span className="muted" role="status">
          {chosen.size.toLocaleString('en-US')} of {count(tools.length, 'tool')} chosen
        </span>
        <div className="actions">
          <button type="button" onClick={() => onChoose(matches, true)}>
            {search ? 'Choose matches' : 'Choose all'}
          </button>
          <button type="button" onClick={() => onChoose(matches, false)}>
            {search ? 'Clear matches' : 'Clear all'}
          </button>
        </div>
      </div>
      {matches.length === 0 && <Empty title="No tool matches" />}
      <VirtualList key={search} label="Offered tools" items={matches}>
        {(tool) => (
          <label className="line grow">
            <input
              type="checkbox"
              checked={chosen.has(tool)}
              onChange={({ target }) => onChoose([tool], target.checked)}
            />
            <span className="grow">
              <code className="clip">{tool.name}</code>
              <span className="muted clip">{tool.description}</span>
            </span>
          </label>
        )}
      </VirtualList>
    </section>
  );
}
