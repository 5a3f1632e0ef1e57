import type { Placing } from '../placings';
import type { TextWay } from './way';

const IN_BASIC: Placing = {
  unfit: { values: /[:\p{Cc}]/u, fault: "goes in basic authentication, so it must be one line with no ':'" },
};

export const basic: TextWay = {
  form: "'basic:USER:PASSWORD'",
  text: /\s*\S.*/,

  async signIn(text, { resolve }) {
    // Which of its secrets is a credential and which a user's name shows only once they are together.
    const pair = await resolve(text, IN_BASIC);
    // Without a colon it can't be a user and a password, so it is their base64.
    return { authorization: `Basic ${pair.includes(':') ? Buffer.from(pair).toString('base64') : pair}` };
  },
};
