import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { stringifyJson } from '../../lambda/core/json';
import type { Key } from '../api/answers';
import { useRead } from '../api/reads';
import { exchange, path, request, type Versioned } from '../api/request';
import { EditForm } from '../editing/edit-form';
import { Heading } from '../ui/layout';
import { readTerms, type Terms, TermsFields, termsOf } from './key-terms';

export function EditKey(): ReactNode {
  const { id = '' } = useParams();
  const at = path`/keys/${id}`;
  const name = useRead<Key>(at).data?.name ?? 'Key';
  const read = async (): Promise<Versioned<Terms>> => {
    const { value, etag } = await exchange<Key>('GET', at);
    return { value: termsOf(value), etag };
  };
  const write = async (edited: Terms, ifMatch: string | undefined, current: Terms | undefined): Promise<Terms> =>
    termsOf(await request<Key>('PATCH', at, { body: changes(edited, current), ifMatch }));
  return (
    <div className="stack narrow">
      <Heading title="Change terms" parent={{ label: name, to: at }} about="Its secret stays the same." />
      <EditForm key={id} noun="key" read={read} write={write} fromValues={readTerms}>
        {(terms) => <TermsFields terms={terms} />}
      </EditForm>
    </div>
  );
}

/** Only these are sent, so that an expiry keeps its time of day, and one that has passed isn't refused. */
function changes(edited: Terms, current: Terms | undefined): Partial<Terms> {
  const differs = ([term, value]: [string, unknown]): boolean =>
    stringifyJson([value]) !== stringifyJson([current?.[term as keyof Terms]]);
  return Object.fromEntries(Object.entries(edited).filter(differs));
}
