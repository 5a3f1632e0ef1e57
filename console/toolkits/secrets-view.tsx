import { type ReactNode, useState } from 'react';
import { isMoved, referenceTo } from '../../lambda/secrets/references';
import { useRead } from '../api/reads';
import { path, request } from '../api/request';
import { Confirm } from '../ui/confirm';
import { Card } from '../ui/layout';
import { Loaded } from '../ui/states';
import { announce } from '../ui/toasts';
import { SetSecret } from './set-secret';
import { useOpenToolkit } from './toolkit-frame';

export function SecretsView(): ReactNode {
  const at = `${useOpenToolkit().at}/secrets`;
  const names = useRead<string[]>(at);
  const [doomed, setDoomed] = useState<string>();
  const remove = async (name: string): Promise<void> => {
    await request('DELETE', at + path`/${name}`);
    announce(`Deleted the secret ${name}`);
  };
  return (
    <div className="stack narrow">
      <p className="muted">
        A tool or a source refers to one as <code>{referenceTo('NAME')}</code>. No one can read a value back.
      </p>
      <Card title="Secrets">
        {names.data?.length === 0 && <p className="muted">None yet.</p>}
        <Loaded read={names}>
          {(all) =>
            all.map((name) => (
              <div key={name} className="line">
                <div className="grow">
                  <code className="clip">{name}</code>
                  {isMoved(name) && <small>A credential that was written in a definition</small>}
                </div>
                <button type="button" className="danger" aria-label={`Delete ${name}`} onClick={() => setDoomed(name)}>
                  Delete…
                </button>
              </div>
            ))
          }
        </Loaded>
      </Card>
      <SetSecret at={at} names={names.data ?? []} />
      {doomed && (
        <Confirm
          open
          onClose={() => setDoomed(undefined)}
          title={`Delete ${doomed}?`}
          consequence="Its value is lost, and a revision that uses it can't be rolled back to."
          verb="Delete secret"
          act={() => remove(doomed)}
        />
      )}
    </div>
  );
}
