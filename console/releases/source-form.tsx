import { type ReactNode, useState } from 'react';
import { formatBytes, LIMITS } from '../../lambda/core/limits';
import { Form, Input, Select, type Values } from '../ui/fields';
import type { NewSource } from './offer';

const KINDS = [
  ['file', 'An OpenAPI document in a file'],
  ['openapi', 'An OpenAPI document at a URL'],
  ['mcp', 'An MCP server'],
  ['grpc', 'A gRPC server with reflection'],
] as const;

interface SourceFormProps {
  readonly onSubmit: (source: Promise<NewSource>) => void;
  readonly children: ReactNode;
}

export function SourceForm({ onSubmit, children }: SourceFormProps): ReactNode {
  const [kind, setKind] = useState('file');
  const [file, setFile] = useState<File>();
  const type = kind === 'file' ? 'openapi' : kind;

  const sourceOf = async ({ text }: Values): Promise<NewSource> => {
    const auth = text('auth');
    return {
      type,
      name: text('name'),
      url: text('url'),
      document: kind === 'file' && file ? await readDocument(file) : undefined,
      base_url: text('base_url'),
      prefix: text('prefix'),
      config: auth
        ? { auth, credential_origins: text('credential_origins')?.match(/[^\s,]+/g) ?? undefined }
        : undefined,
    };
  };
  return (
    <Form onSubmit={(values) => onSubmit(sourceOf(values))}>
      <Select label="Import from" options={KINDS} value={kind} onChange={({ target }) => setKind(target.value)} />
      {kind === 'file' ? (
        <Input
          key="file"
          type="file"
          label="Document"
          required
          hint="OpenAPI 3 or Swagger 2, as JSON or YAML."
          onChange={({ target }) => setFile(target.files?.[0])}
        />
      ) : (
        <Input key="url" name="url" label="URL" required className="mono" />
      )}
      {type === 'openapi' && (
        <Input
          name="base_url"
          label="API address"
          className="mono"
          hint="Optional. It replaces the document's servers."
        />
      )}
      <div className="columns">
        <Input name="name" label="Source name" placeholder={type} hint="A source of the same name is replaced." />
        <Input name="prefix" label="Prefix" hint="Optional. It goes before each tool's name." />
      </div>
      <Input
        name="auth"
        type="password"
        autoComplete="new-password"
        label="Credential"
        hint="Optional: bearer:TOKEN, basic:USER:PASSWORD or sigv4:SERVICE. It is stored as a secret."
      />
      {type === 'openapi' && (
        <Input
          name="credential_origins"
          label="Allowed origins"
          className="mono"
          hint="Optional. Where the credential may go, if the document names several servers."
        />
      )}
      {children}
    </Form>
  );
}

async function readDocument(file: File): Promise<string> {
  if (file.size > LIMITS.unpackedAdminBytes) {
    throw new Error(`${file.name} is over the limit of ${formatBytes(LIMITS.unpackedAdminBytes)}.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8. Save it as UTF-8 text.`);
  }
}
