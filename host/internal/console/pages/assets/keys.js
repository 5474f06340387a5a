// A control with data-key="x" is pressed, or focused, by that key. Nothing else needs a script.

/** Whether a form is on its way, so that a second key cannot answer twice. */
let leaving = false;

addEventListener("submit", () => (leaving = true));
addEventListener("pageshow", () => (leaving = false));
addEventListener("keydown", press);

/** @param {KeyboardEvent} event */
function press(event) {
  const focused = event.target;
  if (focused instanceof HTMLElement && focused.matches("textarea, input, select")) {
    if (event.key === "Escape") focused.blur();
    return;
  }
  // A key that is held down would answer for what nobody has seen.
  if (leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;

  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLTextAreaElement) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  } else {
    control.click();
  }
}
