import { IN_HEADER } from '../placings';
import type { TextWay } from './way';

export const bearer: TextWay = {
  form: "'bearer:TOKEN'",
  text: /\s*\S.*/,

  async signIn(token, { resolveCredential }) {
    return { authorization: `Bearer ${await resolveCredential(token, IN_HEADER)}` };
  },
};
