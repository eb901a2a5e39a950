// Functions that the listeners in comment_tab.py and file_tab.py call, and the check of download links.

let revision = 0;

window.nextRevision = () => ++revision;

window.scrollToResult = (elementId) => {
  const element = document.getElementById(elementId);
  const isNarrow = matchMedia("(max-width: 720px)").matches;
  const { top } = element.getBoundingClientRect();
  if (isNarrow || top < 0 || top > innerHeight / 2) element.scrollIntoView({ block: "start" });
};

// A browser shows no reason for a failed download, so the link is requested first.
document.addEventListener("click", async (event) => {
  const link = event.target.closest?.("#file-output a[download]");
  if (!link) return;
  event.preventDefault();
  const controller = new AbortController();
  let message;
  try {
    const response = await fetch(link.href, { cache: "no-store", signal: controller.signal });
    if (response.ok) {
      controller.abort();
      Object.assign(document.createElement("a"), { href: link.href, download: link.download }).click();
      return;
    }
    message = await response.text();
  } catch {
    message = "The server cannot be reached. Check the connection, and try again.";
  }
  const container = link.closest(".block");
  container.querySelector(".notice")?.remove();
  container.append(Object.assign(document.createElement("p"), { className: "notice", role: "alert", textContent: message }));
}, { capture: true });
