/**
 * The tools, prompts and resources that exist for one caller on one connection. Lists, searches, completions and calls
 * all read toolkits through it, and key their caches by its versions, so none can show a caller more than its view.
 */
import type { Clearance } from '../access/access';
import { digest } from '../core/digest';
import type { JsonObject } from '../core/json';
import { type Audience, audienceOf } from '../definitions/audience';
import type { ListKind, Offering, Tool, Toolkit } from '../definitions/toolkit';
import type { ClientProfile } from '../mcp/client';
import { CALL_TOOL, SEARCH_TOOL } from './discovery/listing';
import { type Located, locate, shownName } from './names';
import { matchesTemplate } from './uri-template';

export type OfferingField = 'prompts' | 'resources' | 'resourceTemplates';
export type ListField = 'tools' | OfferingField;

export interface LocatedOffering extends Located {
  readonly offering: Offering;
}

export function kindOf(field: ListField): ListKind {
  return field === 'resourceTemplates' ? 'resources' : field;
}

export class Catalogue {
  /** With a version, it is the key for what is cached of a list. */
  readonly audience: Audience;

  /** @param client Needless for versions, which are the same for every audience. */
  constructor(
    private readonly clearance: Clearance,
    client?: ClientProfile,
  ) {
    this.audience = client ? audienceOf(client) : 'handshake';
  }

  /** Enabled, and in the order in which the connection names them. */
  get toolkits(): readonly Toolkit[] {
    return this.clearance.toolkits;
  }

  /** Differs whenever the caller's list of that kind does. */
  version(kind: ListKind, toolkits = this.toolkits): string {
    const { view } = this.clearance;
    const parts = toolkits.map((each) => each.id + each.incarnation + each.versions[kind] + view.key(each));
    return digest(parts.join()).slice(0, 16);
  }

  async tool(toolkit: Toolkit, name: string): Promise<Tool | undefined> {
    const tool = await toolkit.tool(name);
    return tool && this.clearance.view.shows(toolkit, 'tools', tool.listed) ? tool : undefined;
  }

  async tools(toolkit: Toolkit): Promise<Tool[]> {
    return (await toolkit.tools()).filter(({ listed }) => this.clearance.view.shows(toolkit, 'tools', listed));
  }

  async offerings(toolkit: Toolkit, field: OfferingField): Promise<Offering[]> {
    return (await toolkit[field]()).filter(({ listed }) => this.clearance.view.shows(toolkit, kindOf(field), listed));
  }

  /** One toolkit's share of a list, under the names that the caller uses. */
  async shown(toolkit: Toolkit, field: ListField): Promise<JsonObject[]> {
    const listed = await this.listed(toolkit, field);
    return listed.map((each) => ({ ...each, name: shownName(this.toolkits, { toolkit, name: String(each.name) }) }));
  }

  /** One toolkit's share of a list, under its own names. */
  async listed(toolkit: Toolkit, field: ListField): Promise<JsonObject[]> {
    if (field === 'tools') {
      if ((await toolkit.settings()).discovery === 'search') return [SEARCH_TOOL, CALL_TOOL];
      return (await this.tools(toolkit)).map(({ listed }) => listed);
    }
    const listedIn = async (each: Toolkit): Promise<JsonObject[]> =>
      (await this.offerings(each, field)).map(({ listed }) => listed);
    if (field === 'prompts') return listedIn(toolkit);
    // A URI has no prefix, so reading one that an earlier toolkit serves would give that toolkit's content.
    const earlier = this.toolkits.slice(0, this.toolkits.indexOf(toolkit));
    const taken = new Set((await Promise.all(earlier.map(listedIn))).flat().map(addressOf));
    return (await listedIn(toolkit)).filter((listed) => !taken.has(addressOf(listed)));
  }

  /** The toolkit that a client means by this name, which may or may not hold such a tool. */
  locateTool(shown: string): Promise<Located | undefined> {
    return locate(this.toolkits, shown, async (toolkit) => {
      const unshortened = await toolkit.unshortened?.(shown);
      const own = toolkit.unshortened
        ? [unshortened === undefined ? undefined : await this.tool(toolkit, unshortened)]
        : await this.tools(toolkit);
      return [SEARCH_TOOL, CALL_TOOL, ...own].flatMap((tool) => tool?.name ?? []);
    });
  }

  async locatePrompt(shown: string): Promise<LocatedOffering | undefined> {
    const located = await locate(this.toolkits, shown, async (toolkit) =>
      (await this.offerings(toolkit, 'prompts')).map(({ listed }) => String(listed.name)),
    );
    const offering = located && (await this.prompt(located));
    return offering && { ...located, offering };
  }

  /** A listed resource wins over a template, and an earlier toolkit over a later one. Its name is its URI or template. */
  async locateResource(uri: string): Promise<LocatedOffering | undefined> {
    for (const field of ['resources', 'resourceTemplates'] as const) {
      const serves = ({ listed }: Offering): boolean =>
        field === 'resources' ? listed.uri === uri : matchesTemplate(String(listed.uriTemplate), uri);
      for (const toolkit of this.toolkits) {
        const offering = (await this.offerings(toolkit, field)).find(serves);
        if (offering) return { toolkit, name: addressOf(offering.listed), offering };
      }
    }
    return undefined;
  }

  async prompt({ toolkit, name }: Located): Promise<Offering | undefined> {
    return (await this.offerings(toolkit, 'prompts')).find(({ listed }) => listed.name === name);
  }

  async resource({ toolkit, name }: Located): Promise<Offering | undefined> {
    const isNamed = ({ listed }: Offering): boolean => addressOf(listed) === name;
    return (
      (await this.offerings(toolkit, 'resources')).find(isNamed) ??
      (await this.offerings(toolkit, 'resourceTemplates')).find(isNamed)
    );
  }
}

function addressOf({ uri, uriTemplate }: JsonObject): string {
  return String(uri ?? uriTemplate);
}
