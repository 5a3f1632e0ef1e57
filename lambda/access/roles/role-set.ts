/** All the roles at one moment, and which of them a caller holds. */
import { matchesGlob } from '../../core/glob';
import { onceEach } from '../../core/once';
import { iamMember } from '../iam-names';
import { EVERYONE, type RoleGrant, type StoredRole } from './role';

/** What roles know a caller by. */
export interface Identity {
  /** Such as `token:{sub}`, `group:{name}`, `scope:{name}` or `iam:{ARN}`. `*` goes without saying. */
  readonly members: readonly string[];
  /** The roles that a key lists. One that has been deleted is passed over, even if its id is in use again. */
  readonly roles: readonly RoleGrant[];
}

const NOBODY: Identity = { members: [], roles: [] };

export class RoleSet {
  static readonly EMPTY = new RoleSet([]);

  private readonly byId: ReadonlyMap<string, StoredRole>;
  private readonly byMember = new Map<string, string[]>();
  private readonly iamGlobs: readonly string[];
  private readonly held = onceEach((identity: Identity) => this.findHeld(identity));

  /** @param all In the order of their ids. */
  constructor(readonly all: readonly StoredRole[]) {
    this.byId = new Map(all.map((stored) => [stored.id, stored]));
    for (const { id, role } of all) {
      for (const member of role.members?.map(canonicalMember) ?? []) {
        const ids = this.byMember.get(member);
        if (ids) ids.push(id);
        else this.byMember.set(member, [id]);
      }
    }
    this.iamGlobs = [...this.byMember.keys()].filter((member) => member.startsWith('iam:') && member.includes('*'));
  }

  get(id: string): StoredRole | undefined {
    return this.byId.get(id);
  }

  /** @param edits Undefined for a role to leave out. */
  with(edits: ReadonlyMap<string, StoredRole | undefined>): RoleSet {
    const all = [...this.all.filter(({ id }) => !edits.has(id)), ...[...edits.values()].flatMap((each) => each ?? [])];
    return new RoleSet(all.sort((a, b) => (a.id < b.id ? -1 : 1)));
  }

  /** In the order of their ids. Without an identity, those that bind an anonymous caller. */
  heldBy(identity = NOBODY): readonly StoredRole[] {
    return this.held(identity);
  }

  private findHeld({ members: given, roles }: Identity): StoredRole[] {
    const members = given.map(canonicalMember);
    const globs = members
      .filter((member) => member.startsWith('iam:'))
      .flatMap((member) => this.iamGlobs.filter((glob) => matchesGlob(glob, member)));
    const joined = [EVERYONE, ...members, ...globs].flatMap((member) => this.byMember.get(member) ?? []);
    const listed = roles.filter(({ id, incarnation }) => this.get(id)?.incarnation === incarnation).map(({ id }) => id);
    return [...new Set([...listed, ...joined])].sort().flatMap((id) => this.byId.get(id) ?? []);
  }
}

function canonicalMember(member: string): string {
  return member.startsWith('iam:') ? `iam:${iamMember(member.slice('iam:'.length))}` : member;
}
