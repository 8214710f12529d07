
// What happens on each click and drop.

const stageTexts = {
  reading: "Reading", mixing: "Mixing the voices", aligning: "Lining up the recorders", measuring: "Measuring the channels",
  listening: "Listening for talkers", learning: "Learning the room", separating: "Separating", packing: "Packing the files",
};

let shown = null; // {recording, results, settings}
let cancelling = null; // While there is work.
let unsavedTakes = 0;
const warmingUp = new AbortController();

function showProblem({ title = "Something went wrong", message, command }) {
  setText(byId("problem-title"), title);
  setText(byId("problem-text"), message);
  setText(byId("problem-command"), command ?? "");
  byId("problem").hidden = false;
  byId("problem").focus();
}

function showProgress(stage, fraction) {
  setText(byId("stage"), stageTexts[stage] ?? stage[0].toUpperCase() + stage.slice(1));
  setText(byId("percent"), fraction > 0 ? `${Math.floor(100 * fraction)}%` : "");
  byId("bar").value = fraction;
}

// One piece of work at a time, behind the progress bar. If it is cancelled or fails, the page is as it was.
async function work(subject, action) {
  if (cancelling) return;
  warmingUp.abort();
  cancelling = new AbortController();
  const { signal } = cancelling;
  byId("problem").hidden = true;
  setText(byId("subject"), subject);
  showProgress("reading", 0);
  byId("progress").showModal();
  const failure = await Promise.race([
    action({ signal, showProgress: (...state) => signal.aborted || showProgress(...state) }).then(() => null, (error) => error),
    new Promise((resolve) => signal.addEventListener("abort", () => resolve(null))),
  ]);
  byId("progress").close();
  cancelling = null;
  if (failure && !signal.aborted) showProblem(failure);
}

// The library's own defaults are left to it: a mix by gains gets no post-filter unless a strength is given.
function chosenSettings() {
  const settings = Object.fromEntries(new FormData(byId("settings")));
  return { ...settings, strength: settings.strength === "100" ? "" : settings.strength / 100 };
}

function showSettings() {
  setText(byId("strength-value"), `${byId("strength").value}%`);
  byId("again").disabled = JSON.stringify(chosenSettings()) === JSON.stringify(shown?.settings);
}

function showStart() {
  shown?.results.close();
  shown = null;
  document.body.className = "start";
  document.title = "unmix";
}

// Without `settings` it is a new recording, which gets the defaults.
async function separate(recording, task, settings) {
  const { files, truth, step } = recording;
  const given = Object.entries(settings ?? {}).filter(([, value]) => value !== "");
  const run = await runProgram("separate", { ...step?.settings, ...Object.fromEntries(given), truth: truth ? "last" : "" }, truth ? [...files, truth] : files, task);
  const results = await Results.from(run);
  task.signal.throwIfAborted();
  const names = settings ? shown.results.names : [];
  showStart();
  if (!settings) byId("settings").reset();
  byId("layout").disabled = step?.settings.method !== undefined;
  shown = { recording, results, settings: chosenSettings() };
  showSettings();
  showDemo(step, +run.lines.gain?.[0]);
  document.body.className = "result";
  document.title = `${namesOf(files)} – unmix`;
  await results.show(names);
  if (!settings) scrollTo(0, 0);
}

const namesOf = (files) => files.map(({ name }) => name).join(", ");

// The report then has the keyboard, so that Space plays.
async function separateNew(subject, prepare) {
  const before = shown;
  await work(subject, async (task) => separate(await prepare(task), task));
  if (shown !== before) byId("report").contentWindow.focus();
}

function separateFiles(files) {
  files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  if (files.length > 0) separateNew(namesOf(files), async (task) => ({ files: await takeIn(files, task) }));
}

// A take exists nowhere else, so it stays on offer whatever becomes of its separation.
function keepTake(files) {
  for (const file of files) {
    const button = html("button", { type: "button" }, `Save ${file.name}`);
    button.addEventListener("click", () => download(file, file.name));
    button.addEventListener("click", () => --unsavedTakes, { once: true });
    byId("takes").append(button);
    ++unsavedTakes;
  }
  byId("takes").hidden = false;
  separateFiles(files);
}

// Also in the report's frame, where the browser would otherwise open the file in its place.
function acceptDrops(target) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    target.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.documentElement.classList.toggle("dragging", type === "dragover");
      if (type === "drop" && !byId("recorder").open) separateFiles([...event.dataTransfer.files]);
    });
  }
}

const recorder = new Recorder(keepTake);
const onClick = (id, action) => byId(id).addEventListener("click", action);

onClick("choose", () => byId("files").click());
onClick("record", () => {
  byId("problem").hidden = true;
  byId("record").disabled = true;
  recorder.open().catch(showProblem).finally(() => (byId("record").disabled = false));
});
onClick("cancel", () => cancelling?.abort());
onClick("dismiss", () => (byId("problem").hidden = true));
onClick("new", () => {
  showStart();
  byId("problem").hidden = true;
  byId("choose").focus();
});
onClick("about", () => byId("licences").showModal());
onClick("save-all", () => work(shown.results.archiveName, async (task) => download(await zipOf(shown.results.files, task), shown.results.archiveName)));
for (const kind of ["rttm", "labels", "report"]) onClick(`save-${kind}`, () => download(shown.results[kind], shown.results[kind].name));

byId("files").addEventListener("change", ({ target }) => {
  separateFiles([...target.files]);
  target.value = "";
});
byId("progress").addEventListener("cancel", () => cancelling?.abort());
byId("settings").addEventListener("input", showSettings);
byId("settings").addEventListener("submit", (event) => {
  event.preventDefault();
  work(namesOf(shown.recording.files), (task) => separate(shown.recording, task, chosenSettings()));
});
byId("voices").addEventListener("play", ({ target }) => {
  for (const player of byId("voices").querySelectorAll("audio")) if (player !== target) player.pause();
  const transport = byId("report").contentDocument.getElementById("play");
  if (transport.textContent === "Pause") transport.click();
}, true);
byId("workspace").addEventListener("load", ({ target }) => acceptDrops(target.contentDocument), true);
addEventListener("beforeunload", (event) => (recorder.isRecording || unsavedTakes > 0) && event.preventDefault());
acceptDrops(document);
// While the user looks for a file. A browser that cannot run the program says so at the first real job.
runProgram("warm-up", {}, [], { signal: warmingUp.signal, showProgress: () => {} }).catch(() => {});
addDemoButtons((step) => separateNew(`${step.title}, with ${step.method}`, (task) => mixDemo(step, task)));
compiled.catch(showProblem);

// The picture on the start page: one waveform that is the sum of three.
{
  const loudness = (voice, bar) => Math.max(0, Math.sin(bar / (2.1 + 0.45 * voice) + 2.4 * voice) + 0.35) * (0.62 + 0.38 * Math.sin(bar * (2.3 + voice)));
  const wave = (left, middle, tone, height) => svg("path", {
    style: `stroke: var(--${tone})`,
    d: Array.from({ length: 30 }, (_, bar) => `M${left + 7 * bar} ${middle - height(bar)}v${2 * height(bar)}`).join(""),
  });
  byId("waves").append(
    wave(4, 60, "microphone", (bar) => 3 + 13 * (loudness(0, bar) + loudness(1, bar) + loudness(2, bar))),
    ...[0, 1, 2].map((voice) => wave(312, 20 + 40 * voice, `source-${voice}`, (bar) => 11 * loudness(voice, bar))));
}
