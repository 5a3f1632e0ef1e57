import { type ReactNode, useEffect, useState } from 'react';
import { Link, useParams, useSearchParams } from 'react-router';
import type { Comparison } from '../api/answers';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import { useOpenToolkit } from '../toolkits/toolkit-frame';
import { Badge } from '../ui/badge';
import { Form, Input } from '../ui/fields';
import { Heading } from '../ui/layout';
import { Loaded } from '../ui/states';
import { Changes } from './changes';

export function RevisionView(): ReactNode {
  const { at, revision: current } = useOpenToolkit();
  const { number = '' } = useParams();
  const [params, setParams] = useSearchParams();
  const from = params.get('from') ?? undefined;
  const own = at + path`/revisions/${number}`;
  const isCurrent = number === String(current);
  // It follows the URL without being made anew, which would lose the focus.
  const [since, setSince] = useState('');
  useEffect(() => setSince(from ?? String(Number(number) - 1)), [from, number]);
  return (
    <>
      <Heading
        level={2}
        title={`Revision ${number}`}
        parent={{ label: 'Revisions', to: `${at}/revisions` }}
        badges={isCurrent && <Badge tone="good">Current</Badge>}
      >
        <Form className="inline-form" onSubmit={({ text }) => setParams({ from: text('from') ?? '' })}>
          <Input
            name="from"
            label="Changes since revision"
            type="number"
            required
            min={0}
            max={current}
            value={since}
            onChange={({ target }) => setSince(target.value)}
          />
          <button type="submit">Compare</button>
        </Form>
        {!isCurrent && (
          <Link className="button" to={`${own}/rollback`}>
            Roll back to this…
          </Link>
        )}
      </Heading>
      <Loaded read={useRead<Comparison>(`${own}/diff`, { from })}>
        {(comparison) => <Changes key={`${number} ${from}`} comparison={comparison} />}
      </Loaded>
    </>
  );
}
