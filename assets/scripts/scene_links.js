// Reports a click on a table row that has a scene link, and centers the highlighted text in the scene dialog.

export default function ({ data, setTriggerValue }) {
  if (data.shouldScroll) {
    const scroll = () => {
      const mark = document.querySelector('[role="dialog"] .selected');
      if (!mark) return;
      observer.disconnect();
      const pane = mark.closest(".lens-page");
      pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
    };
    const observer = new MutationObserver(scroll);
    observer.observe(document.body, { childList: true, subtree: true });
    scroll();
    return () => observer.disconnect();
  }
  const handleClick = ({ target }) => {
    const link = target.closest?.("tr")?.querySelector("[data-row]");
    if (link && (target === link || getSelection().isCollapsed)) setTriggerValue("clicked", Number(link.dataset.row));
  };
  addEventListener("click", handleClick);
  return () => removeEventListener("click", handleClick);
}
