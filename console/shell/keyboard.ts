/** What holds for the keyboard in every view. Each function returns its own undoing. */

/** A held Enter presses once, and not also whatever the first press brings under the focus. */
export function ignoreHeldEnter(): () => void {
  const ignore = (event: KeyboardEvent): void => {
    const { target, key, repeat } = event;
    const breaksLines = target instanceof HTMLTextAreaElement || (target as HTMLElement).isContentEditable;
    if (key !== 'Enter' || !repeat || breaksLines) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('keydown', ignore, true);
  return () => removeEventListener('keydown', ignore, true);
}

/** When the focused element goes, the focus passes to what held it, instead of back to the top of the page. */
export function keepFocus(main: HTMLElement): () => void {
  let holders: EventTarget[] = [];
  const remember = (event: FocusEvent): void => {
    holders = event.composedPath();
  };
  const restore = (): void => {
    const [focused] = holders;
    if (document.activeElement !== document.body || !focused || (focused as Node).isConnected) return;
    const heir = holders.find(isInView) ?? main;
    if (!heir.hasAttribute('tabindex')) lendFocus(heir);
    heir.focus({ preventScroll: true });
  };
  // A frame later, so that a view or a closing dialog can place the focus itself.
  const observer = new MutationObserver(() => requestAnimationFrame(restore));
  observer.observe(document.body, { childList: true, subtree: true });
  addEventListener('focusin', remember);
  return () => {
    observer.disconnect();
    removeEventListener('focusin', remember);
  };
}

function isInView(holder: EventTarget): holder is HTMLElement {
  return holder instanceof HTMLElement && holder.checkVisibility() && holder.closest('main, .dialog') !== null;
}

function lendFocus(element: HTMLElement): void {
  element.tabIndex = -1;
  element.addEventListener('blur', () => element.removeAttribute('tabindex'), { once: true });
}
