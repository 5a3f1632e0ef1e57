import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import type { JsonObject } from '../../lambda/core/json';
import type { Outcome, Plan, Tool } from '../api/answers';
import { exchange, hasCode, path, type RequestOptions, request, type Versioned } from '../api/request';
import { JsonEditor } from '../editing/json-editor';
import { readObject } from '../editing/json-text';
import { LeaveGuard, SAVED } from '../editing/leave-guard';
import { SaveBar } from '../editing/save-bar';
import { useEdit } from '../editing/use-edit';
import { useOpenToolkit } from '../toolkits/toolkit-frame';
import { Form } from '../ui/fields';
import { jsonText } from '../ui/format';
import { Heading } from '../ui/layout';
import { Loaded } from '../ui/states';
import { announce, announceWarnings } from '../ui/toasts';
import { authoredFields, EXAMPLE_TOOL } from './document';
import { useCheck, Verdict } from './verdict';

export function NewTool(): ReactNode {
  return <ToolEditor />;
}

export function EditTool(): ReactNode {
  const { name = '' } = useParams();
  const at = useOpenToolkit().at + path`/tools/${name}`;
  // Read afresh, and once: an edit that began from a cached copy would collide with its own past.
  const opened = useQuery({ queryKey: [at, 'edit'], queryFn: () => readTool(at), staleTime: 'static', gcTime: 0 });
  return <Loaded read={opened}>{({ value }) => <ToolEditor key={at} present={{ name, at, value }} />}</Loaded>;
}

async function readTool(at: string): Promise<Versioned<JsonObject>> {
  const { value, etag } = await exchange<Tool>('GET', at);
  return { value: authoredFields(value), etag };
}

function ToolEditor({ present }: { present?: { name: string; at: string; value: JsonObject } }): ReactNode {
  const tools = `${useOpenToolkit().at}/tools`;
  const navigate = useNavigate();
  const [initial] = useState(() => jsonText(present?.value ?? EXAMPLE_TOOL));
  const [text, setText] = useState(initial);

  const send = <T,>(options: RequestOptions): Promise<T> =>
    present ? request('PUT', present.at, options) : request('POST', tools, options);
  const check = useCheck(text, (body, signal) => send<Plan>({ body, signal, query: { dry_run: true } }));
  const edit = useEdit(present?.value, {
    read: async () => {
      try {
        return present ? await readTool(present.at) : { value: undefined };
      } catch (error) {
        if (hasCode(error, 'not_found')) return { value: undefined };
        throw error;
      }
    },
    write: async (body, ifMatch) => {
      announceWarnings((await send<Outcome>({ body, ifMatch })).warnings);
      return body;
    },
    onSaved: ({ name = present?.name }) => {
      announce(`Published ${name}`);
      void navigate(tools + path`/${String(name)}`, SAVED);
    },
  });

  return (
    <>
      <Heading level={2} title={present ? `Edit ${present.name}` : 'New tool'} parent={{ label: 'Tools', to: tools }} />
      <Form className="columns with-side" onSubmit={() => edit.save(() => readObject(text, 'The tool'))}>
        <JsonEditor label="Tool definition" initial={initial} onChange={setText} fault={check.fault} />
        <div className="stack sticky">
          <Verdict check={check} />
          <SaveBar edit={edit} noun="tool" verb="Publish">
            <Link className="button" to={present?.at ?? tools}>
              Cancel
            </Link>
          </SaveBar>
          <p className="muted">
            Publishing makes a revision, and tells connected clients at once. An imported tool keeps the edit when its
            source is refreshed.
          </p>
        </div>
      </Form>
      <LeaveGuard unsaved={text !== initial} />
    </>
  );
}
