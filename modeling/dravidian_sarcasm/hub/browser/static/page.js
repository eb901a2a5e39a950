// Sends the inputs to worker.js and displays its responses. Users' text is only ever set as textContent.

const TYPING_DELAY_MS = 150;
const elements = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

// One request runs at a time. For each operation, only the latest request is run and displayed.
const queuedRequests = new Map();
let activeRequest = null;
let isReady = false;
let typingTimer;

function showStatus(message, { isBusy = false, value, max } = {}) {
  elements.status.textContent = message;
  elements.progress.hidden = !isBusy;
  if (value === undefined) elements.progress.removeAttribute("value");
  else Object.assign(elements.progress, { max, value });
}

function sendNextRequest() {
  if (!isReady || activeRequest) return;
  [activeRequest] = queuedRequests.values();
  if (!activeRequest) return showStatus("Ready. Comments are scored on this device.");
  queuedRequests.delete(activeRequest.operation);
  worker.postMessage(activeRequest);
}

function submitRequest(operation, text) {
  queuedRequests.set(operation, { operation, text, model: elements.model.value });
  sendNextRequest();
}

function cancelRequests(operation) {
  queuedRequests.delete(operation);
  if (activeRequest?.operation === operation) activeRequest.isStale = true;
}

function createWordElement({ word, effect, strength }) {
  const element = document.createElement("bdi");
  element.textContent = word;
  element.className = effect > 0 ? "raises" : "lowers";
  element.title = effect.toFixed(3);
  element.style.setProperty("--strength", strength);
  return element;
}

function showCommentResult({ label, message, words = [], error } = {}) {
  elements.verdict.textContent = label ?? "";
  elements.detail.textContent = error ?? message ?? "";
  elements.words.replaceChildren(...words.flatMap((word) => [createWordElement(word), " "]));
  elements.legend.hidden = words.length === 0;
}

function showLinesResult({ message, csv, error } = {}) {
  elements.summary.textContent = error ?? message ?? "";
  URL.revokeObjectURL(elements.download.href);
  elements.download.hidden = !csv;
  if (csv) elements.download.href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
}

function updateComment() {
  cancelRequests("explain");
  showCommentResult();
  clearTimeout(typingTimer);
  if (elements.comment.value) {
    typingTimer = setTimeout(() => submitRequest("explain", elements.comment.value), TYPING_DELAY_MS);
  }
}

function clearLinesResult() {
  cancelRequests("label");
  showLinesResult();
}

function showStartupError(message) {
  worker.terminate();
  showStatus(`The page could not start: ${message ?? "a script failed to load."} Reload it to try again.`);
}

worker.onerror = (event) => showStartupError(event.message);
worker.onmessage = ({ data: { progress, response, startupError } }) => {
  if (startupError) return showStartupError(startupError);
  if (progress) return showStatus(`${progress.message}…`, { ...progress, isBusy: true });
  if (response && !activeRequest.isStale) {
    (activeRequest.operation === "explain" ? showCommentResult : showLinesResult)(response);
  }
  isReady = true;
  activeRequest = null;
  sendNextRequest();
};

elements.comment.addEventListener("input", updateComment);
elements.lines.addEventListener("input", clearLinesResult);
elements.model.addEventListener("change", () => {
  updateComment();
  clearLinesResult();
});
elements.submit.addEventListener("click", () => {
  clearLinesResult();
  submitRequest("label", elements.lines.value);
});
for (const button of elements.examples.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    elements.comment.value = button.value;
    updateComment();
  });
}
updateComment(); // text may have been typed before this module loaded
