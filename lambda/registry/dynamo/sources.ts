/** The `sources` section as it is stored: a large document has items of its own, which revisions share. */
import type { Source } from '../../definitions/content';
import { type BlobBatch, type Blobs, type Ref, refOf } from './blobs';

interface StoredSource extends Source {
  /** Stands in the place of `document`, since the order of a source's fields is part of its digest. */
  readonly stored_document?: { readonly ref: Ref; readonly digest: string };
}

/** A smaller one isn't worth another read. */
const APART_CHARACTERS = 4_096;

/** @param present The section that `sources` replace. The documents that it has are not written again. */
export async function addSources(
  blobs: Blobs,
  batch: BlobBatch,
  sources: readonly Source[],
  present: Ref | undefined,
): Promise<Ref> {
  const known = await documentsOf(blobs, batch.incarnation, present);
  const stored = sources.map((source) => {
    const { document = '' } = source;
    if (document.length < APART_CHARACTERS) return source;
    const digest = refOf(document);
    const ref = known.find((each) => each.digest === digest)?.ref ?? batch.add([document]);
    return replaceField(source, 'document', ['stored_document', { ref, digest }]);
  });
  return batch.add(stored);
}

export async function readSources(blobs: Blobs, incarnation: string, ref: Ref): Promise<Source[]> {
  const stored = await blobs.read<StoredSource[]>(incarnation, ref);
  return Promise.all(
    stored.map(async (source) => {
      if (!source.stored_document) return source;
      const [document] = await blobs.read<[string]>(incarnation, source.stored_document.ref);
      return replaceField(source, 'stored_document', ['document', document]);
    }),
  );
}

export async function documentsOf(
  blobs: Blobs,
  incarnation: string,
  section: Ref | undefined,
): Promise<NonNullable<StoredSource['stored_document']>[]> {
  const sources = section ? await blobs.read<StoredSource[]>(incarnation, section) : [];
  return sources.flatMap(({ stored_document }) => stored_document ?? []);
}

function replaceField(source: StoredSource, field: keyof StoredSource, by: [keyof StoredSource, unknown]): Source {
  return Object.fromEntries(Object.entries(source).map((entry) => (entry[0] === field ? by : entry))) as Source;
}
