import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { ToolConfig } from '../../lambda/definitions/tool-config';
import { RESTORE_DAYS } from '../../lambda/registry/registry';
import type { Toolkit } from '../api/answers';
import { queryClient } from '../api/cache';
import { exchange, request, type Versioned } from '../api/request';
import { EditForm } from '../editing/edit-form';
import { SAVED } from '../editing/leave-guard';
import { ConfirmButton } from '../ui/confirm';
import { Input, Select, TextArea, type Values } from '../ui/fields';
import { Card } from '../ui/layout';
import { announce } from '../ui/toasts';
import { PruneCard } from './prune-card';
import { useOpenToolkit } from './toolkit-frame';

/** In a patch, null clears a field. */
type Settings = Record<'name' | 'description' | 'instructions' | 'discovery' | 'origins', string | null>;

const DISCOVERY = [
  ['list', 'List every tool'],
  ['search', 'Let clients search for tools'],
] as const;

export function SettingsView(): ReactNode {
  const { id, at } = useOpenToolkit();
  const navigate = useNavigate();
  const read = async (): Promise<Versioned<Settings>> => {
    const { value, etag } = await exchange<Toolkit>('GET', at, { query: { tools: false } });
    return { value: settingsIn(value), etag };
  };
  const write = async ({ origins, ...settings }: Settings, ifMatch: string | undefined): Promise<Settings> => {
    const body = { ...settings, config: { credential_origins: origins?.match(/[^\s,]+/g) ?? null } };
    return settingsIn(await request<Toolkit>('PATCH', at, { body, ifMatch }));
  };
  const remove = async (): Promise<void> => {
    await request('DELETE', at);
    announce(`Deleted ${id}`);
    await navigate('/toolkits', SAVED);
    // What was read would otherwise stay up at its URL.
    queryClient.removeQueries({ queryKey: [at] });
  };
  return (
    <div className="stack narrow">
      <EditForm noun="toolkit" read={read} write={write} fromValues={settingsOf}>
        {({ name, description, instructions, discovery, origins }) => (
          <>
            <Input name="name" label="Name" defaultValue={name ?? ''} />
            <TextArea name="description" label="Description" defaultValue={description ?? ''} />
            <TextArea
              name="instructions"
              label="Instructions"
              hint="Given to each client when it connects."
              defaultValue={instructions ?? ''}
            />
            <Select
              name="discovery"
              label="Discovery"
              hint="Search keeps a large toolkit out of the model's context."
              options={DISCOVERY}
              defaultValue={discovery ?? ''}
            />
            <TextArea
              name="credential_origins"
              label="Credential origins"
              className="mono"
              hint="Where the toolkit's credentials may go, one a line."
              defaultValue={origins ?? ''}
            />
          </>
        )}
      </EditForm>
      <PruneCard id={id} />
      <Card title="Delete this toolkit">
        <div className="heading">
          <p className="muted">Its clients lose it at once.</p>
          <ConfirmButton
            label="Delete…"
            title={`Delete ${id}?`}
            consequence={`Its clients lose it at once. For ${RESTORE_DAYS} days you can restore it from the list of toolkits.`}
            verb="Delete toolkit"
            act={remove}
          />
        </div>
      </Card>
    </div>
  );
}

function settingsIn({ name, description, instructions, discovery, config }: Toolkit): Settings {
  const origins = (config as ToolConfig | undefined)?.credential_origins?.join('\n') ?? null;
  return { name, description: description ?? null, instructions: instructions ?? null, discovery, origins };
}

function settingsOf({ text }: Values): Settings {
  return {
    name: text('name') ?? null,
    description: text('description') ?? null,
    instructions: text('instructions') ?? null,
    discovery: text('discovery') ?? null,
    origins: text('credential_origins') ?? null,
  };
}
