// Loads Pyodide and onnxruntime-web, and passes each request to bridge.py. All text handling is in Python.

const ROOT_URL = new URL("../", import.meta.url);
const getUrl = (path) => new URL(path, ROOT_URL).href;
const reportProgress = (message, value, max) => postMessage({ progress: { message, value, max } });

const fetchFromServer = fetch;
let fileSizes = {};

// Returns a function that counts bytes towards the total size of the files whose paths start with `prefix`.
function createByteCounter(message, prefix) {
  const paths = Object.keys(fileSizes).filter((path) => path.startsWith(prefix));
  const totalBytes = paths.reduce((sum, path) => sum + fileSizes[path], 0);
  let loadedBytes = 0;
  reportProgress(message, 0, totalBytes);
  return (byteCount) => reportProgress(message, (loadedBytes += byteCount), totalBytes);
}

async function fetchBytes(path, countBytes) {
  const counter = new TransformStream({
    transform(chunk, controller) {
      countBytes?.(chunk.byteLength);
      controller.enqueue(chunk);
    },
  });
  try {
    // Revalidated, so that files from different pushes are never mixed.
    const response = await fetchFromServer(getUrl(path), { cache: "no-cache" });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
  } catch (error) {
    throw new Error(`Cannot download ${path} (${error.message}). Check the connection and try again.`);
  }
}

let modelDownload = {};

// Returns undefined, which is None in Python, for a file that the model does not have.
async function fetchModelFile(path) {
  if (!(`models/${path}` in fileSizes)) return undefined;
  const [name, fileName] = path.split("/");
  if (modelDownload.name !== name) {
    const message = fileName ? `Loading the ${name} model` : "Loading the language identifier";
    modelDownload = { name, countBytes: createByteCounter(message, `models/${name}${fileName ? "/" : ""}`) };
  }
  return fetchBytes(`models/${path}`, modelDownload.countBytes);
}

async function loadRequestHandler() {
  fileSizes = JSON.parse(new TextDecoder().decode(await fetchBytes("app/file_sizes.json")));
  const countBytes = createByteCounter("Loading Python and ONNX Runtime", "runtime/");
  const dataPaths = Object.keys(fileSizes).filter((path) => path.startsWith("runtime/") && !path.endsWith(".mjs"));
  const [{ loadPyodide }, ort, packages, ...entries] = await Promise.all([
    import(getUrl("runtime/pyodide.mjs")),
    import(getUrl("runtime/ort.wasm.bundle.min.mjs")),
    fetchBytes("app/packages.zip"),
    ...dataPaths.map(async (path) => [getUrl(path), await fetchBytes(path, countBytes)]),
  ]);
  reportProgress("Starting Python");
  // Both libraries fetch their own files, without progress, and Pyodide hangs if a download fails.
  // They get the bytes from above. The content type matters only for the WebAssembly files.
  const runtimeFiles = new Map(entries);
  globalThis.fetch = async (url) =>
    new Response(runtimeFiles.get(String(url)), { headers: { "Content-Type": "application/wasm" } });
  ort.env.wasm.numThreads = 1; // more threads require cross-origin isolation headers
  const pyodide = await loadPyodide({ indexURL: getUrl("runtime/") });
  const [, numpyWheel] = entries.find(([url]) => url.endsWith(".whl"));
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of [numpyWheel, packages]) pyodide.unpackArchive(archive, "zip", { extractDir });

  return pyodide.pyimport("dravidian_sarcasm.hub.browser.bridge").create_request_handler({
    fetchModelFile,
    createSession: (graph) => ort.InferenceSession.create(graph),
    async runSession(session, tensors) {
      const inputs = tensors.map(([name, type, data, shape]) => [name, new ort.Tensor(type, data, shape)]);
      return (await session.run(Object.fromEntries(inputs))).scores.data;
    },
    reportLineProgress: (labeledCount, lineCount) => reportProgress("Labelling", labeledCount, lineCount),
  });
}

const requestHandler = loadRequestHandler();
requestHandler.then(
  () => postMessage({ ready: true }),
  (error) => postMessage({ startupError: error.message }),
);

onmessage = async ({ data: request }) => {
  const handleRequest = await requestHandler;
  try {
    postMessage({ response: JSON.parse(await handleRequest(JSON.stringify(request))) });
  } catch (error) {
    // A Python error's message is its traceback, whose last line is the cause.
    postMessage({ response: { error: error.message.trim().split("\n").at(-1) } });
  }
};
