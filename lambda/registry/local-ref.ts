export { pointerTokens, resolveLocalRef } from '../core/local-ref';
