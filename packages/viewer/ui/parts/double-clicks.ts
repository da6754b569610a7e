const nameOf = (control: Element): string | null => control.getAttribute("aria-label") ?? control.textContent;

/**
 * Answers on loopback come between the two clicks of a double click. The second would then send a form again, or land
 * on whatever has taken the place of the first one's target.
 */
export function ignoreDoubleClicks(): void {
  let first: Element | undefined;
  const check = (event: MouseEvent): void => {
    const target = event.target as Element;
    const control = target.closest("a, button, [role=row]") ?? target;
    if (event.detail <= 1) first = control;
    else if (control.matches("[type=submit]") || (first && !first.isConnected && nameOf(first) !== nameOf(control))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", check, { capture: true });
}
