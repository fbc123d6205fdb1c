// Adjusts Streamlit's own controls: double clicks, the menu on a phone, and scrolling to a selected scene.

const SCROLL_TIMEOUT_MS = 10_000;

// After the first click the page changes, so the second would act on another scene, draft or cut.
function ignoreRepeatedClicks() {
  let isGuarded = false;
  addEventListener("click", (event) => {
    if (event.detail > 1 && isGuarded) return event.preventDefault(), event.stopImmediatePropagation();
    isGuarded = Boolean(event.target.closest?.('[class*="st-key-once-"], .lens-editor button'));
  }, true);
}

function closeMenuAfterSelection() {
  addEventListener("click", ({ target }) => {
    if (!target.closest?.('[data-testid="stSidebarNavLink"]')) return;
    setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
  }, true);
}

function scrollToSelectedScene() {
  const app = document.querySelector('[data-testid="stApp"]');
  let deadline = 0;
  const schedule = () => (deadline = Date.now() + SCROLL_TIMEOUT_MS);
  const scroll = () => {
    const page = document.querySelector(".lens-page");
    if (Date.now() > deadline || !page || app.dataset.testScriptState !== "notRunning") return;
    deadline = 0;
    const { top } = page.getBoundingClientRect();
    if (top < 0 || top > innerHeight - 160) page.closest('[data-testid="stElementContainer"]').scrollIntoView();
  };
  addEventListener("lens-chart-click", schedule);
  addEventListener("click", ({ target }) => (target.closest?.('[class*="st-key-scene-row-"]') ? schedule() : target.closest?.(".lens-plot") || (deadline = 0)), true);
  new MutationObserver(() => setTimeout(scroll, 100)).observe(app, { attributeFilter: ["data-test-script-state"] });
}

export default function () {
  if (window.lensPageBehaviorInstalled) return;
  window.lensPageBehaviorInstalled = true;
  ignoreRepeatedClicks();
  closeMenuAfterSelection();
  scrollToSelectedScene();
}
