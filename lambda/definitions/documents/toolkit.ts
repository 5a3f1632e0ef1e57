/** A toolkit's settings and sources, between their written and stored forms. */
import { digest } from '../../core/digest';
import { stringifyJson } from '../../core/json';
import type { Source, StoredSettings } from '../content';
import type { SettingsDocument } from '../schemas/manifest';
import type { SourceDocument } from '../schemas/source';
import { withoutOrigins } from '../tool-config';
import { unlessEmpty } from './tool';

/** Its `upstreams` are filled in from the sources when it is published. */
export function toSettings(id: string, document: SettingsDocument): StoredSettings {
  const { name = id, description, instructions, discovery = 'list', config } = document;
  return { name, description, instructions, discovery, config: unlessEmpty(config), upstreams: [] };
}

export function settingsDocument({ upstreams: _upstreams, ...document }: StoredSettings): SettingsDocument {
  return document as SettingsDocument;
}

export function toSource({ type, name = type, ...rest }: SourceDocument): Source {
  return { type, name, ...rest } as Source;
}

/** Stands for all that decides what a source resolves to, other than its upstream. */
export function sourceDigest({ capabilities: _capabilities, ...source }: Source): string {
  return digest(stringifyJson({ ...source, config: withoutOrigins(source.config) })).slice(0, 16);
}

/** For reading: a document can be megabytes, so it is only described. */
export function sourceView({ document, ...source }: Source): object {
  const described = document && { bytes: Buffer.byteLength(document), digest: digest(document).slice(0, 16) };
  return { ...source, document: described };
}
