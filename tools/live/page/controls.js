// The clocks, and the controls that give the run its orders.
const controls = (() => {
  const element = id => document.getElementById(id);
  const [go, step, speed, goal, label, refusal] = ["go", "step", "speed", "goal", "state", "refusal"].map(element);
  const speeds = [[1e-6, "1 µs"], [1e-5, "10 µs"], [1e-4, "0.1 ms"], [1e-3, "1 ms"], [0.01, "10 ms"], [0.1, "0.1 s"], [1, "1 s"],
                  [10, "10 s"], [60, "1 min"], [600, "10 min"], [3600, "1 h"], [21600, "6 h"], [86400, "1 day"], [604800, "1 week"]];
  const endings = {until: "Ended", stop: "Ended by a stop link", idle: "Ended with nothing left to do", interrupted: "Interrupted", failed: "Failed"};
  let paused = false;
  let orderedSpeed;
  let orders = Promise.resolve();

  // One after another, so that they come in the order in which they were given.
  function order(name, value = "") {
    orders = orders.then(async () => {
      const reply = await fetch(name, {method: "POST", body: new URLSearchParams({value})});
      refusal.textContent = await reply.text();
      dispatchEvent(new Event("order"));
    }).catch(showLost);
  }

  function showSpeed(state) {
    if (state.speed === orderedSpeed) return;
    orderedSpeed = state.speed;
    const whole = (state.until ?? 1e6) * state.unitSeconds;
    const useful = speeds.filter(([factor]) => factor === 1 || (factor >= Math.min(state.unitSeconds / 100, whole / 2000) && factor <= whole / 4));
    if (state.speed && !useful.some(([factor]) => factor === state.speed)) useful.push([state.speed, `${drawing.digits(state.speed)} s`]);
    const options = useful.sort(([a], [b]) => a - b).map(([factor, text]) => new Option(`${text} a second`, factor));
    speed.replaceChildren(...options, new Option("Full speed", "full"));
    speed.value = state.speed ?? "full";
  }

  function setLabel(text, isTrouble, isOver) {
    if (label.textContent !== text) label.textContent = text;
    label.classList.toggle("trouble", isTrouble);
    for (const control of element("orders").elements) control.disabled = isOver;
  }

  function show(state) {
    paused = state.state === "paused" || state.state === "pausing";
    const running = state.pauseAt ? `Running to ${state.pauseAt}` : "Running";
    setLabel({running, pausing: "Pausing", paused: "Paused", ended: endings[state.ending]}[state.state], state.ending === "failed", state.state === "ended");
    go.textContent = paused ? "Go on" : "Pause";
    showSpeed(state);
    element("model-time").textContent = state.modelTime;
    element("real-time").textContent = state.realTime?.replace("T", " ").replace(/\.\d+/, "") ?? "";
    element("real-time").parentNode.hidden = !state.realTime;
    element("machine-time").textContent = `${state.machineSeconds.toFixed(state.state === "ended" ? 2 : 0)} s`;
    Object.assign(element("done"), {hidden: !state.until, value: state.until ? state.time / state.until : 0});
  }

  const showLost = () => setLabel("aggsim does not answer", true, true);

  go.addEventListener("click", () => order(paused ? "resume" : "pause"));
  step.addEventListener("click", () => order("step"));
  speed.addEventListener("change", () => order("speed", speed.value));
  element("orders").addEventListener("submit", event => {
    event.preventDefault();
    order("run-to", goal.value);
  });
  document.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || event.target.matches("input, select")) return;
    const actions = {p: () => go.click(), s: () => step.click(), "/": () => element("find").focus(), escape: () => panel.choose("", false)};
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });

  return {show, showLost};
})();
