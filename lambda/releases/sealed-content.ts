/**
 * A revision never changes, so one that an earlier release wrote may spell out what this one knows for a credential.
 * Routes see every revision as if it had been sealed today, and the secrets that it then refers to are stored as it is
 * read. So no read, export or diff shows such a value, and what they show can be applied again.
 */

import type { SectionName, Sections, StoredSettings, ToolRecord } from '../definitions/content';
import type { Revision, StoredToolkit, ToolkitRegistry } from '../registry/registry';
import { literalsIn } from '../secrets/literals';
import type { Parts } from '../transport/parts';
import { Credentials } from './credentials';

/** What the registry has cached and holds no literal, so that it is searched only once. */
const clean = new WeakSet<object>();

export function withSealedContent(parts: Parts): Parts {
  return { ...parts, registry: sealedRegistry(parts) };
}

function sealedRegistry(parts: Parts): ToolkitRegistry {
  const { registry } = parts;
  const sealed = (toolkit: StoredToolkit | undefined): StoredToolkit | undefined => {
    if (!toolkit) return undefined;
    const head = sealedRevision(parts, toolkit, toolkit.head);
    return { ...toolkit, head, settings: () => head.section('settings') };
  };
  const readers: Partial<ToolkitRegistry> = {
    get: async (...args) => sealed(await registry.get(...args)),
    list: async () => (await registry.list()).map(sealed) as StoredToolkit[],
    async slot(id) {
      const slot = await registry.slot(id);
      return { ...slot, toolkit: sealed(slot.toolkit) };
    },
    commit: async (...args) => sealed(await registry.commit(...args)),
    restore: async (...args) => sealed(await registry.restore(...args)),
    revisions: async (toolkit, ...range) =>
      (await registry.revisions(toolkit, ...range)).map((each) => sealedRevision(parts, toolkit, each)),
  };
  return new Proxy(registry, {
    get: (_registry, name: keyof ToolkitRegistry) => readers[name] ?? registry[name]?.bind(registry),
  });
}

function sealedRevision(parts: Parts, { id, incarnation }: StoredToolkit, revision: Revision): Revision {
  async function sealing<T extends object>(stored: T, seal: (credentials: Credentials) => Promise<T>): Promise<T> {
    if (clean.has(stored)) return stored;
    const credentials = new Credentials(parts, id);
    const sealed = await seal(credentials);
    if (!credentials.hasLiterals) {
      clean.add(stored);
      return stored;
    }
    await credentials.store(incarnation);
    return sealed;
  }

  return {
    ...revision,
    async section<Name extends SectionName>(name: Name) {
      const stored = await revision.section(name);
      const seal = SECTION_SEALS[name];
      return seal ? sealing(stored, (credentials) => seal(credentials, stored)) : stored;
    },
    async tool(name) {
      const record = await revision.tool(name);
      return record && sealing(record, (credentials) => sealRecord(credentials, record));
    },
    async tools() {
      const records = await revision.tools();
      return sealing(records, (credentials) => Promise.all(records.map((each) => sealRecord(credentials, each))));
    },
  };
}

const SECTION_SEALS: {
  readonly [Name in SectionName]?: (credentials: Credentials, stored: Sections[Name]) => Promise<Sections[Name]>;
} = {
  settings: async (credentials, settings): Promise<StoredSettings> => ({
    ...(await credentials.seal(settings)),
    upstreams: await Promise.all(settings.upstreams.map((each) => credentials.seal(each))),
  }),
  sources: (credentials, sources) => Promise.all(sources.map((each) => credentials.sealSource(each))),
};

async function sealRecord(credentials: Credentials, record: ToolRecord): Promise<ToolRecord> {
  if (clean.has(record)) return record;
  if (literalsIn(record.definition).size > 0) {
    return { ...record, definition: await credentials.seal(record.definition) };
  }
  clean.add(record);
  return record;
}
